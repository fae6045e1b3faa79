//! Derives from a rule's patterns which opcodes the subject and its operands may have.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::pattern::{Label, Layout, Node, Pattern};

/// A constant `Filter` that passes whatever one of `patterns` matches.
pub fn of_all(patterns: &[Pattern]) -> TokenStream {
    let filters = patterns.iter().map(filter);
    quote!(::wavepass_analysis::pattern::Filter::NONE #(.or(#filters))*)
}

fn filter(pattern: &Pattern) -> TokenStream {
    let node = match pattern {
        Pattern::Named(_, inner) => return filter(inner),
        Pattern::Either(options) => return of_all(options),
        Pattern::Node(node) if node.head.layout == Layout::Itself => {
            return filter(&node.operands[0]);
        }
        Pattern::Node(node) => node,
        _ => return quote!(::wavepass_analysis::pattern::Filter::ANY),
    };
    let is_in_place = matches!(node.head.layout, Layout::InPlace | Layout::Commuted);
    let operands = (0..3).map(|index| {
        node.operands.get(index).filter(|_| is_in_place).map_or_else(|| family("ANY"), kinds)
    });
    let callees = match node.head.word {
        "call" => chosen(node, "Intrinsic", "intrinsic").unwrap_or_else(|| family("ANY_INTRINSIC")),
        "min_max" => family("MIN_MAX"),
        "extreme" => family("MIN_MAX_OR_NONE"),
        _ if node.head.kinds == "ANY" => family("ANY"),
        _ => family("NO_INTRINSIC"),
    };
    let (subject, commutes) = (kinds(pattern), node.head.layout == Layout::Commuted);
    quote! {
        ::wavepass_analysis::pattern::Filter::new(#subject, [#(#operands),*], #callees, #commutes)
    }
}

/// A constant `Kinds` that holds whatever `pattern` matches.
fn kinds(pattern: &Pattern) -> TokenStream {
    match pattern {
        Pattern::Named(_, inner) => kinds(inner),
        Pattern::Either(options) => union(options.iter().map(kinds)),
        Pattern::Node(node) if node.head.kinds == "ANY" && node.head.layout == Layout::Itself => {
            kinds(&node.operands[0])
        }
        Pattern::Node(node) => match node.head.kinds {
            "BINARY" => chosen(node, "BinOp", "binary"),
            _ => chosen(node, "CastOp", "cast"),
        }
        .unwrap_or_else(|| family(node.head.kinds)),
        _ => family("ANY"),
    }
}

/// The kinds of the choices that a label of type `choice` lists.
fn chosen(node: &Node, choice: &'static str, constructor: &str) -> Option<TokenStream> {
    let paths = node.label.variants().filter(|_| node.head.label == Label::Choice(choice))?;
    let constructor = family(constructor);
    Some(union(paths.iter().map(|path| quote!(#constructor(#path)))))
}

fn union(parts: impl Iterator<Item = TokenStream>) -> TokenStream {
    let none = family("NONE");
    quote!(#none #(.or(#parts))*)
}

fn family(name: &str) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(::wavepass_analysis::pattern::Kinds::#name)
}
