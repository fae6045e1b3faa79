//! The limits on a launch that a function's attributes state or imply.

use std::fmt;

use wavepass_ir::{ApInt, CallingConv, Function, Module};

use crate::{Amdgcn, Bounds, Subtarget};

/// A bound under the name that `kernel-info` gives it.
pub type LaunchBound = (&'static str, i64);

/// A string attribute that does not hold the numbers it should.
#[derive(Clone, Debug)]
pub struct BadAttribute {
    pub key: &'static str,
    pub value: String,
    pub expected: &'static str,
}

impl fmt::Display for BadAttribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, value, expected } = self;
        write!(f, "the attribute {key:?} needs {expected}, but has {value:?}")
    }
}

type Result<T> = std::result::Result<T, BadAttribute>;

/// Reads the numeric string attributes of one function. An absent attribute gives `None`.
#[derive(Clone, Copy)]
pub struct Numbers<'a>(pub &'a Module, pub Function);

impl Numbers<'_> {
    fn read<T>(
        self,
        key: &'static str,
        expected: &'static str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(value) = self.0.function_string_attr(self.1, key) else { return Ok(None) };
        let value = String::from_utf8_lossy(value);
        parse(&value).map(Some).ok_or_else(|| BadAttribute { key, value: value.into(), expected })
    }

    pub fn one(self, key: &'static str) -> Result<Option<u64>> {
        self.read(key, "an integer", integer)
    }

    fn axes(self, key: &'static str) -> Result<Option<Vec<u32>>> {
        let list = |text: &str| text.split_terminator(',').take(3).map(item).collect();
        self.read(key, "up to three integers", list)
    }

    /// Without `default_max`, both numbers are needed.
    pub fn pair(self, key: &'static str, default_max: Option<u32>) -> Result<Option<Bounds>> {
        let expected = if default_max.is_some() { "one or two integers" } else { "two integers" };
        self.read(key, expected, |text| {
            let (min, max) = text.split_once(',').unwrap_or((text, ""));
            let max = if max.trim().is_empty() { default_max } else { item(max) };
            Some(Bounds { min: item(min)?, max: max? })
        })
    }

    pub fn three(self, key: &'static str) -> Result<Option<[u32; 3]>> {
        self.read(key, "three integers", |text| {
            text.split_terminator(',').map(item).collect::<Option<Vec<_>>>()?.try_into().ok()
        })
    }
}

/// An integer in any of C's bases.
fn integer(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', b'o', digits @ ..] | digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    ApInt::parse(digits, radix)?.to_u64()
}

fn item(text: &str) -> Option<u32> {
    integer(text.trim())?.try_into().ok()
}

impl Amdgcn {
    /// The sizes that the function's work-groups may have. LLVM ignores a request out of range.
    pub fn work_group_sizes(&self, module: &Module, function: Function) -> Result<Bounds> {
        let possible = |sizes: &Bounds| {
            (1..=sizes.max).contains(&sizes.min) && sizes.max <= Self::MAX_WORK_GROUP_SIZE
        };
        let requested = Numbers(module, function).pair("amdgpu-flat-work-group-size", None)?;
        Ok(requested
            .filter(possible)
            .unwrap_or(self.default_work_group_sizes(module[function].conv)))
    }

    pub fn default_work_group_sizes(&self, conv: CallingConv) -> Bounds {
        use CallingConv as C;
        let one_wave = matches!(
            conv,
            C::AMDGPU_VS | C::AMDGPU_LS | C::AMDGPU_HS | C::AMDGPU_ES | C::AMDGPU_GS | C::AMDGPU_PS
        );
        Bounds { min: 1, max: if one_wave { self.wave_size } else { Self::MAX_WORK_GROUP_SIZE } }
    }

    /// The waves per execution unit that LLVM plans for, if the function takes `lds_bytes`.
    pub fn planned_waves(&self, m: &Module, function: Function, lds_bytes: u32) -> Result<Bounds> {
        let (sizes, max) = (self.work_group_sizes(m, function)?, self.max_waves_per_eu());
        let requested = Numbers(m, function).pair("amdgpu-waves-per-eu", Some(max))?;
        Ok(self.waves_per_eu(requested.unwrap_or(Bounds { min: 1, max }), sizes, lds_bytes))
    }

    fn launch_bounds(&self, numbers: Numbers) -> Result<[LaunchBound; 7]> {
        let Numbers(m, function) = numbers;
        let [x, y, z] = numbers.three("amdgpu-max-num-workgroups")?.unwrap_or([u32::MAX; 3]);
        let sizes = self.work_group_sizes(m, function)?;
        let lds_bytes = numbers.pair("amdgpu-lds-size", Some(u32::MAX))?.map_or(0, |lds| lds.min);
        let waves = self.planned_waves(m, function, lds_bytes)?;
        let bounds = [
            ("amdgpu-max-num-workgroups[0]", x),
            ("amdgpu-max-num-workgroups[1]", y),
            ("amdgpu-max-num-workgroups[2]", z),
            ("amdgpu-flat-work-group-size[0]", sizes.min),
            ("amdgpu-flat-work-group-size[1]", sizes.max),
            ("amdgpu-waves-per-eu[0]", waves.min),
            ("amdgpu-waves-per-eu[1]", waves.max),
        ];
        Ok(bounds.map(|(name, value)| (name, value.into())))
    }
}

fn nvptx_launch_bounds(numbers: Numbers) -> Result<impl Iterator<Item = LaunchBound>> {
    let rank = numbers.one("nvvm.maxclusterrank")?.map(|rank| ("maxclusterrank", rank as u32));
    let threads = numbers.axes("nvvm.maxntid")?;
    let threads = ["maxntidx", "maxntidy", "maxntidz"].into_iter().zip(threads.unwrap_or_default());
    Ok(rank.into_iter().chain(threads).map(|(name, value)| (name, value.into())))
}

/// What an NVPTX kernel's attributes say of its launches.
#[derive(Clone, Copy, Debug)]
pub struct PtxLimits {
    pub threads_in_block: Option<u32>,
    pub blocks_in_cluster: Option<u32>,
}

impl PtxLimits {
    pub fn of(m: &Module, kernel: Function) -> Result<Self> {
        let numbers = Numbers(m, kernel);
        let volume = |key| {
            let sizes = numbers.axes(key)?.unwrap_or_default();
            Ok(sizes.into_iter().reduce(u32::wrapping_mul))
        };
        let rank = numbers.one("nvvm.maxclusterrank")?.map(|rank| rank as u32);
        Ok(Self {
            threads_in_block: volume("nvvm.reqntid")?.or(volume("nvvm.maxntid")?),
            blocks_in_cluster: rank.or(volume("nvvm.cluster_dim")?),
        })
    }
}

impl Subtarget {
    /// OpenMP's bounds, then the target's, in the order in which `kernel-info` reports them.
    pub fn launch_bounds(&self, module: &Module, function: Function) -> Result<Vec<LaunchBound>> {
        let numbers = Numbers(module, function);
        let mut bounds = Vec::new();
        for key in ["omp_target_num_teams", "omp_target_thread_limit"] {
            bounds.extend(numbers.one(key)?.map(|value| (key, value as i64)));
        }
        match self {
            Subtarget::Amdgcn(gpu) => bounds.extend(gpu.launch_bounds(numbers)?),
            Subtarget::Nvptx => bounds.extend(nvptx_launch_bounds(numbers)?),
            _ => {}
        }
        Ok(bounds)
    }
}

/// The sizes in `!reqd_work_group_size`.
pub fn required_group_size(m: &Module, function: Function) -> Option<[u64; 3]> {
    let node = m.attachment(function, m.find_md_kind("reqd_work_group_size")?)?;
    let sizes: Option<Vec<u64>> =
        m.md_operands(node).iter().map(|&size| m.md_as_int(size?)?.to_u64()).collect();
    sizes?.try_into().ok()
}

/// The launches that a function may count on.
#[derive(Clone, Copy, Debug)]
pub struct LaunchRules {
    /// The one shape that a group may have.
    pub block: Option<[u32; 3]>,
    pub group_size: Bounds,
    pub most_groups: [u32; 3],
}

impl LaunchRules {
    /// An attribute that cannot be read counts as absent.
    pub fn of(m: &Module, function: Function) -> Self {
        let numbers = Numbers(m, function);
        let axes = |key| {
            let list =
                |text: &str| text.split_terminator(',').map(item).collect::<Option<Vec<_>>>();
            let sizes = numbers.read(key, "", list).ok()??;
            Some([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
        };
        let asked = numbers.pair("amdgpu-flat-work-group-size", None).ok().flatten();
        let most = axes("nvvm.maxntid").map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
        let required = required_group_size(m, function).map(|sizes| sizes.map(|it| it as u32));
        Self {
            block: required.or_else(|| axes("nvvm.reqntid")),
            group_size: asked.unwrap_or(Bounds { min: 1, max: most.unwrap_or(u32::MAX) }),
            most_groups: axes("amdgpu-max-num-workgroups").unwrap_or([u32::MAX; 3]),
        }
    }

    pub fn allow_block(&self, block: [u32; 3]) -> bool {
        let size = block.into_iter().fold(1, u32::saturating_mul);
        self.block
            .map_or((self.group_size.min..=self.group_size.max).contains(&size), |it| it == block)
    }

    pub fn allow_grid(&self, grid: [u32; 3]) -> bool {
        grid.into_iter().zip(self.most_groups).all(|(count, most)| count <= most)
    }
}
