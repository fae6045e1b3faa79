//! Rules that give an image intrinsic fewer or narrower operands.

use wavepass_target::{Feature, Generation};

use super::{call_again, gpu};
use crate::instcombine::prelude::*;
use Intrinsic as I;

/// What the name of an image intrinsic, such as `sample.c.l.o.2d`, says of its arguments.
pub struct Image {
    name: &'static str,
}

impl Image {
    pub fn of(c: &Combiner, call: Value) -> Option<Image> {
        // Intrinsics are numbered in the order of their names.
        let all = I::AMDGCN_IMAGE_ATOMIC_ADD_1D..=I::AMDGCN_IMAGE_STORE_MIP_CUBE;
        let name = c.called_intrinsic(call).filter(|intrinsic| all.contains(intrinsic))?.name();
        (!name.contains("bvh")).then_some(Image { name })
    }

    /// Whether `word` is a part of the name after `llvm.amdgcn.image`.
    pub fn has(&self, word: &str) -> bool {
        self.name.split('.').skip(3).any(|part| part == word)
    }

    /// Whether its `dmask` argument chooses the channels that it reads or writes.
    pub fn has_channel_mask(&self) -> bool {
        !self.has("gather4") && !self.has("atomic") && (!self.has("msaa") || self.has("x"))
    }

    fn has_sampler(&self) -> bool {
        self.has("sample") || self.has("gather4") || self.has("getlod")
    }

    /// The places of the arguments that follow the offset, the bias and the depth to compare with.
    fn address(&self, arg_count: usize) -> std::ops::Range<usize> {
        let before = ["store", "cmpswap", "o", "b", "c"].iter().filter(|word| self.has(word));
        1 + before.count()..arg_count - if self.has_sampler() { 5 } else { 3 }
    }

    fn bias(&self) -> Option<usize> {
        self.has("b").then(|| 1 + usize::from(self.has("o")))
    }

    fn gradient_count(&self) -> usize {
        match () {
            () if !self.has("d") && !self.has("cd") => 0,
            () if self.has("1d") || self.has("1darray") => 2,
            () if self.has("3d") => 6,
            () => 4,
        }
    }
}

/// The rules for images have a list of their own, which other calls skip.
#[rule]
pub fn combine_image(c: &mut Combiner, call: Value) -> Outcome {
    static RULES: Rules = rules![drop_zero_modifier, read_halves, read_half_lanes, narrow_address];
    Image::of(c, call)?;
    c.apply(&RULES, call)
}

/// Erases the current call, whose users get `new` instead.
fn supersede(c: &mut Combiner, new: Value) -> Outcome {
    if !c.is_unused(c.current) {
        c.replace(c.current.into(), new);
    }
    Some(Erased)
}

/// `sample.l(..., 0.0)` → `sample.lz(...)`, and the same for a mip level, bias or offset of zero
#[rule]
fn drop_zero_modifier(c: &mut Combiner, call: Value) -> Outcome {
    let (image, mut args) = (Image::of(c, call)?, Values::from_slice(c.call_args(c.current)));
    let last = image.address(args.len()).end - 1;
    let options = [
        (".l.", ".lz.", last),
        (".mip.", ".", last),
        (".b.", ".", image.bias().unwrap_or(0)),
        (".o.", ".", 1),
    ];
    let (word, shorter, index) = options.into_iter().find(|&(word, _, index)| {
        let is_zero = c
            .as_float(args[index])
            .is_some_and(|x| x.is_zero() || (word == ".l." && x.is_negative()));
        (is_zero || c.is_null(args[index])) && image.name.contains(word)
    })?;
    let (head, tail) = image.name.split_once(word)?;
    args.remove(index);
    let intrinsic = Intrinsic::lookup([head, shorter, tail].concat().as_bytes())?;
    let new = call_again(c, call, intrinsic, c.ty(call), &args)?;
    supersede(c, new)
}

/// The same call with a result of `half`s, if it has such a form.
fn call_for_halves(c: &mut Combiner, call: Value) -> Option<Value> {
    let image = Image::of(c, call)?;
    let reads_texels = ["load", "sample", "gather4"].iter().any(|word| image.has(word));
    (reads_texels && gpu(c)?.generation >= Generation::Gfx8).then_some(())?;
    let (ty, args) =
        (c.with_scalar_type(c.ty(call), Type::HALF), Values::from_slice(c.call_args(c.current)));
    call_again(c, call, c.called_intrinsic(call)?, ty, &args)
}

/// The only user of `value`, if that truncates it to `half`.
fn sole_truncation(c: &Combiner, value: Value) -> Option<Value> {
    let user = c.user(c.sole_use(value)?);
    (is!(c, user, fptrunc(_)) && c.scalar_type(c.ty(user)) == Type::HALF).then_some(user)
}

/// `fptrunc sample.f32(...)` → `sample.f16(...)`
#[rule]
fn read_halves(c: &mut Combiner, call: Value) -> Outcome {
    let (truncation, halves) = (sole_truncation(c, call)?, call_for_halves(c, call)?);
    c.replace(truncation, halves);
    c.erase(truncation);
    Some(Erased)
}

/// `fptrunc sample.v4f32(...)[i]` → `sample.v4f16(...)[i]`, if every user is like that
#[rule]
fn read_half_lanes(c: &mut Combiner, call: Value) -> Outcome {
    let is_narrowed =
        |user: Value| is!(c, user, extract(_, _)) && sole_truncation(c, user).is_some();
    (!c.is_unused(call) && c.users(call).all(is_narrowed)).then_some(())?;
    let halves = call_for_halves(c, call)?;
    for extract in c.users(call).collect::<Values>() {
        let truncation = sole_truncation(c, extract)?;
        c.go_to(truncation.as_inst()?);
        let lane = c.extract(halves, c.operand(extract, 1), "");
        c.take_name(lane, truncation);
        c.replace(truncation, lane);
        c.erase(truncation);
        c.erase(extract);
    }
    Some(Erased)
}

/// A coordinate in 16 bits, if it is extended from that or is a constant that fits.
fn narrowed(c: &mut Combiner, x: Value) -> Option<Value> {
    (c.width(x) != 16 && !c.is_undef_or_poison(x)).then_some(())?;
    if c.is_float(c.ty(x)) {
        return c.narrowed_float(x, Type::HALF);
    }
    let extended = find!(c, x, zext(y) => y).filter(|&y| c.ty(y) == Type::I16);
    extended.or_else(|| c.narrowed_constant(x, Type::I16, ZExt))
}

/// `sample(fpext s, fpext t)` → `sample(s, t)`, or only for the gradients, as the processor allows
#[rule]
fn narrow_address(c: &mut Combiner, call: Value) -> Outcome {
    let (image, gpu, args) =
        (Image::of(c, call)?, gpu(c)?, Values::from_slice(c.call_args(c.current)));
    let address = image.address(args.len());
    let gradients = address.start..address.start + image.gradient_count();
    let options = [(Feature::A16, address, image.bias()), (Feature::G16, gradients, None)];
    let narrow = options.into_iter().find_map(|(feature, places, bias)| {
        let mut narrow = (gpu.has(feature) && !places.is_empty()).then(|| args.clone())?;
        for index in places.chain(bias) {
            narrow[index] = narrowed(c, args[index])?;
        }
        Some(narrow)
    })?;
    let new = call_again(c, call, c.called_intrinsic(call)?, c.ty(call), &narrow)?;
    supersede(c, new)
}
