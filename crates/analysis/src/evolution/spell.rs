//! An expression in LLVM's notation.

use std::borrow::Cow;

use wavepass_ir::{Type, Value};

use super::{Expr, Kind, Solver, Wrap};

/// This crate cannot print IR, so values and types are left for the caller to write.
pub enum Token {
    Text(Cow<'static, str>),
    Value(Value),
    Type(Type),
}

impl Solver<'_> {
    /// It takes a few tokens for each of the expression's [`size`](super::Node::size).
    pub fn spell(&self, expr: Expr) -> Vec<Token> {
        let mut tokens = Vec::new();
        self.spell_into(expr, &mut tokens);
        tokens
    }

    fn spell_into(&self, expr: Expr, tokens: &mut Vec<Token>) {
        let (node, text) = (&self[expr], |text: &'static str| Token::Text(text.into()));
        let (open, between) = match node.kind {
            Kind::Opaque => return tokens.extend(node.value().map(Token::Value)),
            Kind::Constant if node.bits == 1 => {
                return tokens.push(text(if node.is_one() { "true" } else { "false" }));
            }
            Kind::Constant => {
                return tokens.extend(node.int().map(|it| Token::Text(it.to_decimal(true).into())));
            }
            Kind::Trunc => ("(trunc ", ""),
            Kind::ZExt => ("(zext ", ""),
            Kind::SExt => ("(sext ", ""),
            Kind::PtrToInt => ("(ptrtoint ", ""),
            Kind::Sum => ("(", " + "),
            Kind::Product => ("(", " * "),
            Kind::Quotient => ("(", " /u "),
            Kind::Recurrence => ("{", ",+,"),
            Kind::UMax => ("(", " umax "),
            Kind::SMax => ("(", " smax "),
            Kind::UMin => ("(", " umin "),
            Kind::SMin => ("(", " smin "),
            Kind::LazyUMin => ("(", " umin_seq "),
        };
        tokens.push(text(open));
        if let [source] = node.terms[..] {
            tokens.extend([Token::Type(self.ty(source)), text(" ")]);
            self.spell_into(source, tokens);
            return tokens.extend([text(" to "), Token::Type(self.ty(expr)), text(")")]);
        }
        for (place, &term) in node.terms.iter().enumerate() {
            tokens.extend((place > 0).then(|| text(between)));
            self.spell_into(term, tokens);
        }
        tokens.push(text(if node.kind == Kind::Recurrence { "}" } else { ")" }));
        tokens.extend(node.wrap.contains(Wrap::NUW).then(|| text("<nuw>")));
        tokens.extend(node.wrap.contains(Wrap::NSW).then(|| text("<nsw>")));
        if let Some(cycle) = node.cycle() {
            tokens.extend((node.wrap == Wrap::NW).then(|| text("<nw>")));
            tokens.extend([text("<"), Token::Value(self.loops.header(cycle).into()), text(">")]);
        }
    }
}
