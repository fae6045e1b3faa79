//! `-mcpu`, `-mattr` and the like, which `opt` applies by writing them on every function.

use wavepass_ir::{AttrPlace, Attribute, Function, Module};

pub const CPU_ATTRIBUTE: &str = "target-cpu";
pub const FEATURES_ATTRIBUTE: &str = "target-features";

#[derive(Clone, Debug, Default)]
pub struct TargetFlags {
    pub processor: String,
    /// In lower case, each with its sign.
    pub features: String,
    /// More attributes, each with its value.
    pub defaults: Vec<(&'static str, String)>,
}

impl TargetFlags {
    /// `features` are the entries of every `-mattr`. One with no sign is turned on.
    pub fn new<'a>(processor: &str, features: impl IntoIterator<Item = &'a str>) -> TargetFlags {
        let signed = |entry: &str| {
            let sign = if entry.starts_with(['+', '-']) { "" } else { "+" };
            sign.to_owned() + &entry.to_ascii_lowercase()
        };
        let entries = features.into_iter().filter(|entry| !entry.is_empty()).map(signed);
        let features = entries.collect::<Vec<_>>().join(",");
        TargetFlags { processor: processor.into(), features, defaults: Vec::new() }
    }

    /// A function's own processor and attributes win, and the features go after its own.
    pub fn stamp(&self, module: &mut Module) {
        for function in module.functions().collect::<Vec<_>>() {
            let defaults = self.defaults.iter().map(|(key, value)| (*key, value));
            for (key, value) in defaults.chain([(CPU_ATTRIBUTE, &self.processor)]) {
                if !value.is_empty() && module.function_string_attr(function, key).is_none() {
                    module.add_function_attr(function, module.string_attribute(key, value));
                }
            }
            if !self.features.is_empty() {
                let own =
                    module.function_string_attr(function, FEATURES_ATTRIBUTE).unwrap_or_default();
                let comma: &[u8] = if own.is_empty() { b"" } else { b"," };
                let all = [own, comma, self.features.as_bytes()].concat();
                module
                    .add_function_attr(function, module.string_attribute(FEATURES_ATTRIBUTE, all));
            }
        }
    }

    /// Drops the function's own processor and features, so that only the flags count.
    pub fn unstamp(module: &mut Module, function: Function) {
        let keys = [CPU_ATTRIBUTE, FEATURES_ATTRIBUTE].map(|key| module.symbol(key));
        let is_target = |attribute: &Attribute| matches!(attribute, Attribute::String { key, .. } if keys.contains(key));
        module[function].attrs =
            module.without_attrs(module[function].attrs, AttrPlace::Function, is_target);
    }
}
