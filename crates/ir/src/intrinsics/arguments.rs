//! The comments that the printer puts before some immediate arguments: `/* kind=f16 */ i32 0`.

use super::Intrinsic;

/// The name of an argument, and of its values from 0 up.
#[derive(Clone, Copy)]
pub struct ArgumentLabel {
    pub name: &'static str,
    values: &'static str,
}

impl ArgumentLabel {
    /// Empty for a value that has no name.
    pub fn value_name(self, value: u64) -> &'static str {
        usize::try_from(value)
            .ok()
            .and_then(|index| self.values.split(',').nth(index))
            .unwrap_or("")
    }
}

impl Intrinsic {
    pub fn argument_label(self, index: usize) -> Option<ArgumentLabel> {
        let (name, values) = match (self, index) {
            (Self::NVVM_TCGEN05_MMA_TENSOR, 5) => ("kind", "f16,tf32,f8f6f4,i8"),
            (Self::NVVM_TCGEN05_MMA_TENSOR, 6) => ("cta_group", ""),
            (Self::NVVM_TCGEN05_MMA_TENSOR, 7) => ("collector", "discard,lastuse,fill,use"),
            (Self::NVVM_TENSORMAP_REPLACE_ELEMTYPE, 1) => (
                "elemtype",
                "u8,u16,u32,s32,u64,s64,f16,f32,f32.ftz,f64,bf16,tf32,tf32.ftz,b4x16,b4x16_p64,\
                 b6x16_p32",
            ),
            (Self::NVVM_TENSORMAP_REPLACE_FILL_MODE, 1) => ("fill_mode", "Zero fill,OOB-NaN fill"),
            (Self::NVVM_TENSORMAP_REPLACE_INTERLEAVE_LAYOUT, 1) => {
                ("interleave_layout", "No interleave,16B interleave,32B interleave")
            }
            (Self::NVVM_TENSORMAP_REPLACE_SWIZZLE_ATOMICITY, 1) => {
                ("swizzle_atomicity", "16B,32B,32B + 8B flip,64B")
            }
            (Self::NVVM_TENSORMAP_REPLACE_SWIZZLE_MODE, 1) => (
                "swizzle_mode",
                "No swizzling,32B swizzling,64B swizzling,128B swizzling,96B swizzling",
            ),
            _ => return None,
        };
        Some(ArgumentLabel { name, values })
    }
}
