//! The functions that unlinked OpenCL, HIP, CUDA and C code declares. Nothing has checked their
//! types, so each is known only if the call has those that it should.

mod atomics;
mod c;
mod floats;
mod ids;
mod integers;
mod names;
mod printf;
mod vectors;

pub use self::ids::axes_asked;
use self::names::Name;
use crate::Leaf;
use crate::machine::Action;
use crate::site::Site;

/// A call whose operands and result are scalars or vectors.
struct Call<'a> {
    site: Site<'a>,
    name: &'a str,
    /// Whether the first operand is signed, or leads to what is.
    is_signed: bool,
    args: Vec<Vec<Leaf>>,
    result: Vec<Leaf>,
}

pub fn action(site: Site, symbol: &str) -> Option<Action> {
    let (m, Name { plain, is_signed, vector_len }) = (site.m, Name::of(symbol)?);
    let shape = |value| site.shape(value).ok().filter(|_| !m.is_aggregate(m.ty(value)));
    let args: Vec<Vec<Leaf>> =
        m.call_args(site.inst).iter().map(|&arg| shape(arg)).collect::<Option<_>>()?;
    // An ABI may pass a short vector as one number.
    if args.iter().any(Vec::is_empty)
        || vector_len.is_some_and(|len| args.first().map(Vec::len) != Some(len))
    {
        return None;
    }
    let call = Call { site, name: &plain, is_signed, args, result: shape(site.inst.into())? };
    [ids::action, atomics::action, vectors::action, integers::action, floats::action, c::action]
        .iter()
        .find_map(|family| family(&call))
}

impl Call<'_> {
    /// Whether the operands are as `pattern` says, with one letter for each.
    ///
    /// | Letter | Operand |
    /// |---|---|
    /// | `T` | Of the result's type, or one element of it |
    /// | `A` | Of the first operand's type |
    /// | `I` | Integers, one or as many as the result has |
    /// | `i`, `p` | An integer of up to 64 bits, a pointer |
    fn takes(&self, pattern: &str) -> bool {
        let fits = |(letter, arg): (char, &Vec<Leaf>)| {
            let spreads = arg.len() == 1 || arg.len() == self.result.len();
            match letter {
                'T' => spreads && self.result.first().is_some_and(|it| it.is_like(arg[0])),
                'A' => *arg == self.args[0],
                'I' => spreads && arg[0].is_int(),
                'i' => arg.len() == 1 && arg[0].is_int() && arg[0].width <= 64,
                _ => arg.len() == 1 && arg[0].space.is_some(),
            }
        };
        pattern.len() == self.args.len() && pattern.chars().zip(&self.args).all(fits)
    }

    /// The width of the result, if it is one integer.
    fn int_result(&self) -> Option<u32> {
        matches!(self.result[..], [leaf] if leaf.is_int()).then(|| self.result[0].width)
    }
}
