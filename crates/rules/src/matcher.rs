//! Turns a pattern into nested tests. A commuted operation becomes a loop over its two orders, so
//! whatever fails within, the guard included, leads to the other order.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use crate::pattern::{Layout, Node, Pattern};

/// A pattern, and the temporary that holds what it must match.
type Goal<'a> = (&'a Pattern, Ident);

#[derive(Clone)]
struct Binding {
    name: Ident,
    holder: Ident,
    /// A name that only asks for two things to be the same need not be used again.
    is_repeated: bool,
}

pub struct Matcher {
    module: TokenStream,
    on_match: TokenStream,
    temporaries: usize,
}

impl Matcher {
    /// A statement that runs `on_match`, with the names of `pattern` bound, for each way that
    /// `subject` matches.
    pub fn compile(
        module: TokenStream,
        subject: TokenStream,
        pattern: &Pattern,
        on_match: TokenStream,
    ) -> TokenStream {
        let mut matcher = Matcher { module, on_match, temporaries: 0 };
        let root = matcher.temporary();
        let tests = matcher.solve(vec![(pattern, root.clone())], Vec::new());
        quote!({ let #root = #subject; #tests })
    }

    fn temporary(&mut self) -> Ident {
        self.temporaries += 1;
        format_ident!("_part{}", self.temporaries, span = Span::mixed_site())
    }

    /// `goals` is a stack, with the next on top.
    fn solve(&mut self, mut goals: Vec<Goal>, mut bindings: Vec<Binding>) -> TokenStream {
        let Some((pattern, holder)) = goals.pop() else { return self.finish(&bindings) };
        let test = match pattern {
            Pattern::Any => return self.solve(goals, bindings),
            Pattern::Node(node) => return self.take_apart(node, &holder, goals, bindings),
            Pattern::Either(options) => {
                let try_option = |option| {
                    let goals = [&goals[..], &[(option, holder.clone())]].concat();
                    self.solve(goals, bindings.clone())
                };
                return options.iter().map(try_option).collect();
            }
            Pattern::Outer(name) => quote!(#holder == #name),
            Pattern::Variants(paths) => quote!(#(#holder == #paths)||*),
            Pattern::Named(name, inner) => {
                goals.push((inner, holder.clone()));
                let Some(earlier) = bindings.iter_mut().find(|bound| bound.name == *name) else {
                    bindings.push(Binding { name: name.clone(), holder, is_repeated: false });
                    return self.solve(goals, bindings);
                };
                earlier.is_repeated = true;
                let earlier = &earlier.holder;
                quote!(#holder == #earlier)
            }
        };
        let rest = self.solve(goals, bindings);
        quote!(if #test { #rest })
    }

    fn take_apart<'a>(
        &mut self,
        node: &'a Node,
        holder: &Ident,
        mut goals: Vec<Goal<'a>>,
        bindings: Vec<Binding>,
    ) -> TokenStream {
        let label = self.temporary();
        let operands: Vec<Ident> = node.operands.iter().map(|_| self.temporary()).collect();
        goals.extend(node.operands.iter().zip(operands.iter().cloned()).rev());
        // Flags and lanes are asked for, where other labels are read and then compared.
        let question = match (node.head.word, node.label.variants()) {
            ("flagged" | "lanes", Some(wanted)) => quote!(#(, #wanted)*),
            _ => {
                goals.push((&node.label, label.clone()));
                TokenStream::new()
            }
        };
        let mut rest = self.solve(goals, bindings);
        if matches!(node.head.layout, Layout::Commuted | Layout::ScatteredCommuted) {
            rest = self.in_both_orders(&label, &operands, rest);
        }
        let (module, views) = (&self.module, quote!(::wavepass_analysis::pattern::view));
        let operands = quote!([#(#operands),*]);
        let with_opcode = |view: TokenStream, opcode| {
            quote!(if let Some(#operands) = #views::#view(&#module, #holder, #opcode) {
                let #label = #opcode;
                #rest
            })
        };
        match (node.head.word, node.label.variants()) {
            ("binary" | "commuted", Some([opcode])) => with_opcode(quote!(binary_of), opcode),
            ("cast", Some([opcode])) => with_opcode(quote!(cast_of), opcode),
            (word, _) => {
                let view = format_ident!("{word}");
                let view = quote!(#views::#view(&#module, #holder #question));
                quote!(if let Some((#label, #operands)) = #view { #rest })
            }
        }
    }

    /// A loop over plain variables, which costs less than an iterator in code built for size.
    fn in_both_orders(&mut self, label: &Ident, pair: &[Ident], body: TokenStream) -> TokenStream {
        let (a, b, is_last, swapped) = (&pair[0], &pair[1], self.temporary(), self.temporary());
        quote! {
            let (mut #label, mut #a, mut #b, mut #is_last) = (#label, #a, #b, false);
            loop {
                #body
                match ::wavepass_analysis::pattern::view::Swap::other_order(#label) {
                    Some(#swapped) if !#is_last => (#label, #a, #b, #is_last) = (#swapped, #b, #a, true),
                    _ => break,
                }
            }
        }
    }

    /// Names are bound last, so that none hides a variable that a later `&x` means.
    fn finish(&self, bindings: &[Binding]) -> TokenStream {
        let lets = bindings.iter().map(|Binding { name, holder, is_repeated }| {
            let excuse = is_repeated.then(|| quote!(#[allow(unused_variables)]));
            quote!(#excuse let #name = ::core::clone::Clone::clone(&#holder);)
        });
        let on_match = &self.on_match;
        quote!({ #(#lets)* #on_match })
    }
}
