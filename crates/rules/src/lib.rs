//! Compiles patterns over the IR to plain Rust. `wavepass_analysis::pattern` describes the
//! language, and holds what the generated code calls.
//!
//! Internal to wavepass: the interface may change in any release.

mod filter;
mod matcher;
mod pattern;
mod result;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Expr, ExprMatch, FnArg, Ident, ItemFn, Lifetime, Pat, Result, Stmt, Token};

use self::matcher::Matcher;
use self::pattern::Pattern;
use self::result::{Arguments, Root};

/// Makes a function of a context and a subject a rule, which `rules!` can list.
///
/// If the function ends in a `match` on its subject, the arms are patterns over the IR. Each is
/// tried in every order that its operations allow, until the guard holds and the body gives `Some`.
#[proc_macro_attribute]
pub fn rule(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(item).and_then(compile_rule).unwrap_or_else(Error::into_compile_error).into()
}

/// `find!(module, value, pattern if guard => result)` is `Some(result)` for the first match.
#[proc_macro]
pub fn find(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let compile = |search: Search| match &search.result {
        Some(result) => Ok(search.compile(quote!(Some(#result)), quote!(None))),
        None => Err(Error::new(Span::call_site(), "expected `=> result` after the pattern")),
    };
    syn::parse(input).and_then(compile).unwrap_or_else(Error::into_compile_error).into()
}

/// `is!(module, value, pattern if guard)` is whether there is a match.
#[proc_macro]
pub fn is(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let compile = |search: Search| match &search.result {
        Some(result) => Err(Error::new_spanned(result, "use `find!` for a result")),
        None => Ok(search.compile(quote!(true), quote!(false))),
    };
    syn::parse(input).and_then(compile).unwrap_or_else(Error::into_compile_error).into()
}

/// `emit!(c, and(x, not(y)))` builds those operations at the combiner's cursor, and is the last.
#[proc_macro]
pub fn emit(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    compile_result(input, Root::Emitted).into()
}

/// The same, as the outcome of a rule: the last operation takes the current one's place and name.
#[proc_macro]
pub fn make(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let value = compile_result(input, Root::Made);
    quote!(Some(Rewrite::Made(#value))).into()
}

/// The same, as the outcome of a rule: the last operation takes over the current one's uses.
#[proc_macro]
pub fn replace(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let value = compile_result(input, Root::Emitted);
    quote!(Some(Rewrite::Replaced(#value))).into()
}

fn compile_result(input: proc_macro::TokenStream, root: Root) -> TokenStream {
    let compile = |arguments| result::compile(&arguments, root);
    Arguments::parse_terminated
        .parse(input)
        .and_then(compile)
        .unwrap_or_else(Error::into_compile_error)
}

fn compile_rule(mut function: ItemFn) -> Result<TokenStream> {
    let (context, subject) = (parameter(&function, 0)?, parameter(&function, 1)?);
    let mut filter = quote!(::wavepass_analysis::pattern::Filter::ANY);
    if let Some(Stmt::Expr(last, None)) = function.block.stmts.last_mut()
        && let Expr::Match(arms) = last
        && matches!(&*arms.expr, Expr::Path(path) if path.path.is_ident(&subject))
    {
        let patterns = arms.arms.iter().map(|arm| Pattern::parse(&arm.pat));
        let patterns = patterns.collect::<Result<Vec<_>>>()?;
        filter = filter::of_all(&patterns);
        *last = Expr::Verbatim(compile_arms(&context, arms, &patterns));
    }
    let (visibility, name) = (&function.vis, &function.sig.ident);
    let text = name.to_string();
    // Types and functions have names apart, so one path leads to both.
    Ok(quote! {
        #function

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #visibility enum #name {}

        impl #name {
            pub const NAME: &'static str = #text;
            pub const FILTER: ::wavepass_analysis::pattern::Filter = #filter;
        }
    })
}

fn parameter(function: &ItemFn, index: usize) -> Result<Ident> {
    if let Some(FnArg::Typed(parameter)) = function.sig.inputs.iter().nth(index)
        && let Pat::Ident(name) = &*parameter.pat
    {
        return Ok(name.ident.clone());
    }
    Err(Error::new_spanned(&function.sig, "a rule names its context and its subject"))
}

fn compile_arms(context: &Ident, source: &ExprMatch, patterns: &[Pattern]) -> TokenStream {
    let result = Ident::new("result", Span::mixed_site());
    let arms = source.arms.iter().zip(patterns).map(|(arm, pattern)| {
        let body = &arm.body;
        let guarded = match &arm.guard {
            Some((_, guard)) => quote!(if #guard { #body } else { None }),
            None => body.to_token_stream(),
        };
        // In a closure, `?` gives up on this match and not on the rule.
        let on_match = quote! {
            if let #result @ Some(_) = ::wavepass_analysis::pattern::view::attempt(|| #guarded) {
                return #result;
            }
        };
        Matcher::compile(
            context.to_token_stream(),
            source.expr.to_token_stream(),
            pattern,
            on_match,
        )
    });
    quote!({ #(#arms)* None })
}

/// The arguments of `find!` and `is!`.
struct Search {
    module: Expr,
    value: Expr,
    pattern: Pattern,
    guard: Option<Expr>,
    result: Option<Expr>,
}

impl Parse for Search {
    fn parse(input: ParseStream) -> Result<Search> {
        let module = input.parse()?;
        input.parse::<Token![,]>()?;
        let value = input.parse()?;
        input.parse::<Token![,]>()?;
        let pattern = Pattern::parse(&Pat::parse_multi_with_leading_vert(input)?)?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        let result = input.parse::<Option<Token![=>]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Search { module, value, pattern, guard, result })
    }
}

impl Search {
    fn compile(&self, found: TokenStream, otherwise: TokenStream) -> TokenStream {
        let label = Lifetime::new("'search", Span::mixed_site());
        let on_match = match &self.guard {
            Some(guard) => quote!(if #guard { break #label #found; }),
            None => quote!(if true { break #label #found; }),
        };
        let value = &self.value;
        let subject = quote!(::wavepass_analysis::pattern::view::value(#value));
        let code =
            Matcher::compile(self.module.to_token_stream(), subject, &self.pattern, on_match);
        quote!((#label: { #code #otherwise }))
    }
}
