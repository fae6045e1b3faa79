//! Patterns, read from Rust's own syntax for them.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Ident, Pat, PatIdent, PatTupleStruct, Result, parse_quote};

pub enum Pattern {
    Any,
    /// `x`, or `x @ pattern`.
    Named(Ident, Box<Pattern>),
    /// `&x`, a variable from outside the pattern.
    Outer(Ident),
    Either(Vec<Pattern>),
    /// Paths to the choices of a label, such as `Add | Sub`.
    Variants(Vec<TokenStream>),
    Node(Node),
}

pub struct Node {
    pub head: &'static Head,
    pub label: Box<Pattern>,
    pub operands: Vec<Pattern>,
}

/// A word that opens a pattern. The function of that name in `pattern::view` takes a value apart.
pub struct Head {
    pub word: &'static str,
    pub label: Label,
    /// How many operands follow the label, unless that may be any number.
    pub arity: Option<usize>,
    pub layout: Layout,
    /// The constant of `Kinds` that holds every value that it matches.
    pub kinds: &'static str,
}

/// What a head says of an operation before its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    None,
    /// It can only be named.
    Data,
    /// It can also be chosen among the constants of this type.
    Choice(&'static str),
}

/// How the operands of a pattern relate to those of the instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    InPlace,
    /// The first two are tried in both orders.
    Commuted,
    /// They stand elsewhere in some forms of the operation.
    Scattered,
    ScatteredCommuted,
    /// The one operand is the value itself.
    Itself,
}

const fn head(
    word: &'static str,
    label: Label,
    arity: usize,
    layout: Layout,
    kinds: &'static str,
) -> Head {
    Head { word, label, arity: Some(arity), layout, kinds }
}

const HEADS: &[Head] = {
    use Label::{Choice, Data, None};
    use Layout::*;
    &[
        head("binary", Choice("BinOp"), 2, InPlace, "BINARY"),
        head("commuted", Choice("BinOp"), 2, Commuted, "BINARY"),
        head("sum", None, 2, Commuted, "SUM"),
        head("nuw_sum", None, 2, Commuted, "SUM"),
        head("nsw_sum", None, 2, Commuted, "SUM"),
        head("signext", None, 1, InPlace, "CAST"),
        head("lanewise", None, 1, InPlace, "CAST"),
        head("maybe_zext", None, 1, Scattered, "ANY"),
        head("maybe_sext", None, 1, Scattered, "ANY"),
        head("maybe_trunc", None, 1, Scattered, "ANY"),
        head("fneg", None, 1, Scattered, "FNEG"),
        head("cast", Choice("CastOp"), 1, InPlace, "CAST"),
        head("icmp", Choice("IntPredicate"), 2, InPlace, "ICMP"),
        head("compare", Choice("IntPredicate"), 2, Commuted, "ICMP"),
        head("fcmp", Choice("FloatPredicate"), 2, InPlace, "FCMP"),
        head("select", None, 3, InPlace, "SELECT"),
        head("logical", Choice("BinOp"), 2, Scattered, "LOGICAL"),
        head("commuted_logical", Choice("BinOp"), 2, ScatteredCommuted, "LOGICAL"),
        head("min_max", Choice("MinMax"), 2, InPlace, "CALL"),
        head("extreme", Choice("MinMax"), 2, ScatteredCommuted, "EXTREME"),
        Head { arity: Option::None, ..head("call", Choice("Intrinsic"), 0, InPlace, "CALL") },
        head("phi", Data, 0, InPlace, "PHI"),
        head("freeze", None, 1, InPlace, "FREEZE"),
        head("gep", Data, 2, InPlace, "GEP"),
        head("any_gep", Data, 1, InPlace, "GEP"),
        head("load", Data, 1, InPlace, "LOAD"),
        head("store", Data, 2, InPlace, "STORE"),
        head("extract", None, 2, InPlace, "EXTRACT"),
        head("insert", None, 3, InPlace, "INSERT"),
        head("shuffle", Data, 2, InPlace, "SHUFFLE"),
        head("extractvalue", Data, 1, InPlace, "EXTRACT_VALUE"),
        head("insertvalue", Data, 2, InPlace, "INSERT_VALUE"),
        head("br", None, 1, InPlace, "BRANCH"),
        head("switch", None, 1, InPlace, "SWITCH"),
        head("int", Data, 0, InPlace, "CONSTANT"),
        head("lax_int", Data, 0, InPlace, "CONSTANT"),
        head("float", Data, 0, InPlace, "CONSTANT"),
        head("lanes", Choice("Lanes"), 0, InPlace, "CONSTANT"),
        head("constant", None, 1, Itself, "CONSTANT"),
        head("imm", None, 1, Itself, "CONSTANT"),
        head("splat", None, 1, Itself, "CONSTANT"),
        head("once", None, 1, Itself, "ANY"),
        head("boolean", None, 1, Itself, "ANY"),
        head("flagged", Choice("Flags"), 1, Itself, "ANY"),
    ]
};

/// Words that stand for a head with its label: the head, and each word with its label.
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("commuted", "add:Add mul:Mul and:And or:Or xor:Xor fadd:FAdd fmul:FMul"),
    ("binary", "sub:Sub udiv:UDiv sdiv:SDiv urem:URem srem:SRem shl:Shl lshr:LShr ashr:AShr"),
    ("binary", "shr:LShr|AShr fsub:FSub fdiv:FDiv frem:FRem"),
    ("cast", "trunc:Trunc zext:ZExt sext:SExt ext:ZExt|SExt bitcast:BitCast fpext:FPExt"),
    ("cast", "fptrunc:FPTrunc sitofp:SIToFP uitofp:UIToFP ptrtoint:PtrToInt inttoptr:IntToPtr"),
    ("compare", "eq:Eq ne:Ne ult:Ult ule:Ule ugt:Ugt uge:Uge slt:Slt sle:Sle sgt:Sgt sge:Sge"),
    ("commuted_logical", "land:And lor:Or"),
    ("extreme", "umin:UMin umax:UMax smin:SMin smax:SMax"),
    ("call", "fabs:FABS sqrt:SQRT pow:POW powi:POWI copysign:COPYSIGN usub_sat:USUB_SAT"),
    ("call", "abs:ABS ctpop:CTPOP ctlz:CTLZ cttz:CTTZ bswap:BSWAP"),
    ("flagged", "nsw:NSW nuw:NUW exact:EXACT disjoint:DISJOINT nneg:NNEG"),
    ("flagged", "reassoc:REASSOC nnan:NNAN ninf:NINF nsz:NSZ arcp:ARCP"),
];

/// The constants that have a word, and their variants of `view::Lanes`.
const CONSTANTS: &[(&str, &str)] = &[
    ("0", "Zero"),
    ("1", "One"),
    ("-1", "Ones"),
    ("SIGN", "Sign"),
    ("WIDTH", "Width"),
    ("TOP", "Top"),
    ("LAX_TOP", "LaxTop"),
    ("UNDEF", "Undef"),
    ("POISON", "Poison"),
    ("0.0", "PositiveZero"),
    ("-0.0", "NegativeZero"),
    ("ANY_ZERO", "FloatZero"),
    ("1.0", "FloatOne"),
];

impl Pattern {
    pub fn parse(source: &Pat) -> Result<Pattern> {
        let text = source.to_token_stream().to_string().replace(' ', "");
        if let Some((_, variant)) = CONSTANTS.iter().find(|(word, _)| *word == text) {
            let variant = format_ident!("{variant}");
            return Self::parse(&parse_quote!(lanes(#variant)));
        }
        match source {
            Pat::TupleStruct(node) => Self::parse_node(node),
            Pat::Or(options) => {
                options.cases.iter().map(Self::parse).collect::<Result<_>>().map(Pattern::Either)
            }
            _ => Self::parse_leaf(source, &Self::parse),
        }
    }

    /// The forms that values and labels share.
    fn parse_leaf(source: &Pat, parse: &dyn Fn(&Pat) -> Result<Pattern>) -> Result<Pattern> {
        match source {
            Pat::Wild(_) => Ok(Pattern::Any),
            Pat::Paren(inner) => parse(&inner.pat),
            Pat::Reference(outer) if let Pat::Ident(name) = &*outer.pat => {
                Ok(Pattern::Outer(name.ident.clone()))
            }
            Pat::Ident(name) if !is_constant(name) => {
                let inner = name.subpat.as_ref().map(|(_, inner)| parse(inner)).transpose()?;
                Ok(Pattern::Named(name.ident.clone(), Box::new(inner.unwrap_or(Pattern::Any))))
            }
            _ => Err(Error::new_spanned(source, "this is no pattern over the IR")),
        }
    }

    fn parse_label(source: &Pat, label: Label) -> Result<Pattern> {
        let options = match source {
            Pat::Or(options) => options.cases.iter().collect(),
            single => vec![single],
        };
        let path = |option: &Pat| match (option, label) {
            (Pat::Ident(name), Label::Choice(kind)) if is_constant(name) => {
                let kind = format_ident!("{kind}");
                Some(quote!(::wavepass_analysis::pattern::view::#kind::#name))
            }
            _ => None,
        };
        match options.into_iter().map(path).collect() {
            Some(paths) => Ok(Pattern::Variants(paths)),
            None => Self::parse_leaf(source, &|inner| Self::parse_label(inner, label)),
        }
    }

    fn parse_node(node: &PatTupleStruct) -> Result<Pattern> {
        let (name, parts) = (node.path.require_ident()?, &node.elems);
        let word = name.to_string();
        if let Some(spelled_out) = spell_out(&word, node) {
            return Self::parse(&spelled_out);
        }
        let head = HEADS.iter().find(|head| head.word == word);
        let head = head.ok_or_else(|| Error::new_spanned(name, "no pattern has this name"))?;
        let labels = usize::from(head.label != Label::None);
        let count = labels + head.arity.unwrap_or(parts.len().saturating_sub(labels));
        if parts.len() != count {
            return Err(Error::new_spanned(node, format!("`{word}` has {count} parts")));
        }
        let label = match head.label {
            Label::None => Pattern::Any,
            label => Self::parse_label(&parts[0], label)?,
        };
        let operands = parts.iter().skip(labels).map(Self::parse).collect::<Result<_>>()?;
        Ok(Pattern::Node(Node { head, label: Box::new(label), operands }))
    }

    /// The choices that this pattern of a label allows, unless it allows any.
    pub fn variants(&self) -> Option<&[TokenStream]> {
        match self {
            Pattern::Named(_, inner) => inner.variants(),
            Pattern::Variants(paths) => Some(paths),
            _ => None,
        }
    }
}

fn is_constant(name: &PatIdent) -> bool {
    name.ident.to_string().starts_with(char::is_uppercase)
}

/// What an abbreviation stands for.
fn spell_out(word: &str, node: &PatTupleStruct) -> Option<Pat> {
    let parts: Vec<&Pat> = node.elems.iter().collect();
    match (word, &parts[..]) {
        ("not", [x]) => return Some(parse_quote!(xor(#x, -1))),
        ("neg", [x]) => return Some(parse_quote!(sub(0, #x))),
        ("gep", [source, base, Pat::Rest(_)]) => {
            return Some(parse_quote!(any_gep(#source, #base)));
        }
        _ => {}
    }
    let (head, label) = abbreviated(word)?;
    let (head, label) = (format_ident!("{head}"), label.parse::<TokenStream>().ok()?);
    Some(parse_quote!(#head(#label, #(#parts),*)))
}

/// The head and the label that a word stands for.
pub fn abbreviated(word: &str) -> Option<(&'static str, &'static str)> {
    ABBREVIATIONS.iter().find_map(|&(head, words)| {
        let label =
            words.split(' ').find_map(|entry| entry.strip_prefix(word)?.strip_prefix(':'))?;
        Some((head, label))
    })
}
