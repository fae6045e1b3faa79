//! Turns the result of a rule, written as one expression, into calls that build it from the inside
//! out and from left to right.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Ident, Result, Token};

use crate::pattern::abbreviated;

pub type Arguments = Punctuated<Expr, Token![,]>;

/// What becomes of the outermost operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    /// It goes to the cursor, like those within it.
    Emitted,
    /// It is left in no block, to take the place of the current instruction.
    Made,
}

/// What `.with(flags)`, `.named(name)` and `.to(type)` say of an operation.
#[derive(Default)]
struct Details {
    flags: Option<TokenStream>,
    name: Option<TokenStream>,
    ty: Option<TokenStream>,
}

struct Builder {
    combiner: TokenStream,
    flags: Ident,
    steps: Vec<TokenStream>,
}

/// The arguments are the combiner, the expression, and the flags of operations that name none.
pub fn compile(arguments: &Arguments, root: Root) -> Result<TokenStream> {
    let (combiner, expression, shared) = match arguments.iter().collect::<Vec<_>>()[..] {
        [combiner, expression] => (combiner, expression, quote!(::wavepass_ir::Flags::empty())),
        [combiner, expression, flags] => (combiner, expression, flags.to_token_stream()),
        _ => return Err(Error::new_spanned(arguments, "expected a combiner and an expression")),
    };
    let flags = Ident::new("_flags", Span::mixed_site());
    let steps = vec![quote!(let #flags = #shared;)];
    let mut builder = Builder { combiner: combiner.to_token_stream(), flags, steps };
    let result = builder.operation(expression, Details::default(), root);
    let result = result.ok_or_else(|| Error::new_spanned(expression, "this is no operation"))?;
    let steps = builder.steps;
    Ok(quote!({ #(#steps)* #result }))
}

impl Builder {
    /// A temporary that holds `code`, so that no argument borrows the combiner during a call.
    fn held(&mut self, code: impl ToTokens) -> TokenStream {
        let holder = format_ident!("_step{}", self.steps.len(), span = Span::mixed_site());
        self.steps.push(quote!(let #holder = #code;));
        holder.into_token_stream()
    }

    fn operand(&mut self, expression: &Expr) -> TokenStream {
        let built = self.operation(expression, Details::default(), Root::Emitted);
        self.held(built.unwrap_or_else(|| expression.to_token_stream()))
    }

    /// `None` if the expression is plain Rust.
    fn operation(
        &mut self,
        expression: &Expr,
        mut details: Details,
        root: Root,
    ) -> Option<TokenStream> {
        let call = match expression {
            Expr::Call(call) => call,
            Expr::MethodCall(detail) => {
                let argument = Some(detail.args.to_token_stream());
                match detail.method.to_string().as_str() {
                    "with" => details.flags = argument,
                    "named" => details.name = argument,
                    "to" => details.ty = argument,
                    _ => return None,
                }
                return self.operation(&detail.receiver, details, root);
            }
            _ => return None,
        };
        let word = call.func.to_token_stream().to_string();
        let (head, mut parts) = match (word.as_str(), abbreviated(&word)) {
            ("not", _) => ("not", vec![quote!(::wavepass_ir::BinOp::Xor)]),
            ("neg", _) => ("binary", vec![quote!(::wavepass_ir::BinOp::Sub), quote!(0)]),
            (_, Some((head, label))) => {
                let (head, kind) = match head {
                    "binary" | "commuted" => ("binary", "BinOp"),
                    "compare" => ("icmp", "IntPredicate"),
                    "cast" => (head, "CastOp"),
                    "call" => (head, "Intrinsic"),
                    _ => return None,
                };
                let (kind, label) = (format_ident!("{kind}"), format_ident!("{label}"));
                (head, vec![quote!(::wavepass_ir::#kind::#label)])
            }
            (head @ ("binary" | "icmp" | "fcmp" | "cast" | "call" | "select" | "fneg"), _) => {
                (head, Vec::new())
            }
            _ => return None,
        };
        parts.extend(call.args.iter().map(|argument| self.operand(argument)));
        parts.extend((head == "not").then(|| quote!(-1)));
        self.build(head, &parts, details, root)
    }

    fn build(
        &mut self,
        head: &str,
        parts: &[TokenStream],
        details: Details,
        root: Root,
    ) -> Option<TokenStream> {
        let c = self.combiner.clone();
        let flags = details.flags.map_or(self.flags.to_token_stream(), |flags| self.held(flags));
        let name = match details.name {
            Some(name) => {
                let name = self.held(name);
                quote!(Some(::core::convert::AsRef::<[u8]>::as_ref(&#name)))
            }
            None if root == Root::Made => quote!(None),
            None => quote!(Some(b"")),
        };
        let value = match (head, parts) {
            ("select", [p, yes, no]) => {
                quote!(#c.build_select(#flags, #p, Operand::from(#yes), Operand::from(#no), #name))
            }
            ("fneg", [x]) => quote!(#c.build_fneg(#flags, #x, #name)),
            ("cast", [op, x]) => {
                let ty = self.held(details.ty.unwrap_or(quote!(#c.ty(#c.current))));
                quote!(#c.build_cast((#op, #flags).into(), #x, #ty, #name))
            }
            ("call", [intrinsic, first, rest @ ..]) => {
                let rest: Vec<_> =
                    rest.iter().map(|x| self.held(quote!(#c.int(#first, #x)))).collect();
                quote!(#c.build_call(#intrinsic, #flags, &[#first, #(#rest),*], #name))
            }
            (_, [op, left, right]) => {
                quote!(#c.build_pair((#op, #flags).into(), Operand::from(#left), Operand::from(#right), #name))
            }
            _ => return None,
        };
        Some(value)
    }
}
