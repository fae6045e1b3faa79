//! The constraints of inline assembly.

use super::InlineAsm;
use crate::{Module, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum ConstraintKind {
    Output,
    Input,
    Label,
    Clobber,
}

/// One entry of the list of constraints, such as `=&v` or `~{memory}`.
#[derive(Clone, Copy, Debug)]
pub struct Constraint<'a> {
    pub kind: ConstraintKind,
    /// The operand is a pointer to the value.
    pub indirect: bool,
    /// What follows the modifiers: `v`, `{s0}`, `0`.
    pub codes: &'a [u8],
}

impl Constraint<'_> {
    /// Whether an argument of the call belongs to it.
    pub fn has_argument(&self) -> bool {
        self.kind == ConstraintKind::Input || (self.kind == ConstraintKind::Output && self.indirect)
    }
}

fn parse_constraint<'a>(text: &'a [u8], earlier: &[Constraint<'_>]) -> Option<Constraint<'a>> {
    let (kind, rest) = match text {
        [b'~', b'{', ..] => (ConstraintKind::Clobber, &text[1..]),
        [b'~', ..] => return None,
        [b'=', rest @ ..] => (ConstraintKind::Output, rest),
        [b'!', rest @ ..] => (ConstraintKind::Label, rest),
        _ => (ConstraintKind::Input, text),
    };
    let (indirect, rest) = rest.strip_prefix(b"*").map_or((false, rest), |rest| (true, rest));
    let (modifiers, codes) = rest.split_at(rest.iter().position(|byte| !b"&%".contains(byte))?);
    let valid = matches!(modifiers, b"" | b"%")
        || (kind == ConstraintKind::Output && matches!(modifiers, b"&" | b"&%" | b"%&"));
    let is_closed = codes[0] != b'{' || codes.contains(&b'}');
    let tied = str::from_utf8(codes).ok().and_then(|number| number.parse::<usize>().ok());
    let is_tied_to_output = |index: usize| {
        let output = earlier.get(index).is_some_and(|other| other.kind == ConstraintKind::Output);
        output && kind == ConstraintKind::Input
    };
    (valid && is_closed && !b"#*".contains(&codes[0]) && tied.is_none_or(is_tied_to_output))
        .then_some(Constraint { kind, indirect, codes })
}

impl Module {
    /// `None` if the list is malformed.
    pub fn constraints(&self, asm: &InlineAsm) -> Option<Vec<Constraint<'_>>> {
        let (text, mut constraints) = (&self[asm.constraints], Vec::new());
        for entry in text.split(|&byte| byte == b',').filter(|_| !text.is_empty()) {
            constraints.push(parse_constraint(entry, &constraints)?);
        }
        Some(constraints)
    }

    /// Checks that the constraints are well formed, and suit the function type.
    pub fn check_constraints(&self, asm: &InlineAsm) -> Result<(), &'static str> {
        use ConstraintKind::{Clobber, Input, Label, Output};
        let signature = self.signature(asm.ty);
        let constraints = self.constraints(asm).ok_or("these constraints are malformed")?;
        let stage = |constraint: &Constraint| match constraint.kind {
            Output => 0,
            Input | Label => 1,
            Clobber => 2,
        };
        let results = constraints.iter().filter(|it| it.kind == Output && !it.indirect).count();
        let fields = self.as_struct(signature.result).map(|it| it.fields.len());
        // A lone output may be dropped by returning `void`.
        let suits_outputs = match results {
            0 => signature.result == Type::VOID,
            1 => fields.is_none(),
            _ => fields == Some(results),
        };
        if signature.variadic {
            Err("inline assembly cannot be variadic")
        } else if !constraints.iter().map(stage).is_sorted() {
            Err("constraints come in order: outputs, then inputs and labels, then clobbers")
        } else if !suits_outputs {
            Err("the result must match the outputs: `void` for none, and a struct for several")
        } else if constraints.iter().filter(|it| it.has_argument()).count()
            != signature.params.len()
        {
            Err("the number of arguments differs from the number of input constraints")
        } else {
            Ok(())
        }
    }
}
