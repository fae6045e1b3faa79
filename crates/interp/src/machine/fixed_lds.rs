//! AMDGPU's LDS once its variables have their addresses: one object, which starts at zero.

use wavepass_ir::{Function, MdKind, Module, Triple, Value, Variable};
use wavepass_target::Numbers;
use wavepass_target::address_space::amdgpu::LOCAL;
use wavepass_target::kernel_abi::{LDS_KERNEL_ID, LDS_SIZE};

/// Addresses from here on stand for named barriers.
const END_OF_MEMORY: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct FixedLds {
    /// The bytes before dynamic LDS.
    size: u64,
    /// Whether dynamic LDS has been given its address too.
    has_dynamic: bool,
}

impl FixedLds {
    pub fn of(m: &Module, kernel: Function) -> Option<Self> {
        let end =
            |it: Variable| Some(declared_address(m, it)?.saturating_add(m.alloc_size(m[it].ty)));
        let highest =
            m.variables().filter_map(end).max().filter(|_| Triple::parse(&m.triple).is_amdgcn())?;
        let has_row =
            m.find_md_kind(LDS_KERNEL_ID).and_then(|it| m.attachment(kernel, it)).is_some();
        Some(match Numbers(m, kernel).pair(LDS_SIZE, Some(u32::MAX)).ok().flatten() {
            Some(bytes) => Self { size: bytes.min.into(), has_dynamic: bytes.max == bytes.min },
            None if has_row => Self { size: 0, has_dynamic: true },
            None => Self { size: highest, has_dynamic: false },
        })
    }

    pub fn bytes(self, dynamic_bytes: u32) -> u64 {
        self.size.saturating_add(if self.has_dynamic { dynamic_bytes.into() } else { 0 })
    }

    pub fn address_of(self, m: &Module, global: Value) -> Option<u64> {
        let variable = global.as_variable().filter(|&it| is_in_lds(m, it))?;
        let is_dynamic = self.has_dynamic && m.alloc_size(m[variable].ty) == 0;
        declared_address(m, variable).or(is_dynamic.then_some(self.size))
    }
}

fn is_in_lds(m: &Module, variable: Variable) -> bool {
    m.address_space(m.ty(variable)) == Some(LOCAL) && m.is_sized(m[variable].ty)
}

fn declared_address(m: &Module, variable: Variable) -> Option<u64> {
    let range =
        m.attachment(variable, MdKind::ABSOLUTE_SYMBOL).filter(|_| is_in_lds(m, variable))?;
    let [start, end] = [0, 1].map(|index| m.md_as_int(m.md_operand(range, index)?)?.to_u64());
    start.filter(|&it| it < END_OF_MEMORY && end == Some(it + 1))
}
