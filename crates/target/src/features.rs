//! The features of `amdgcn` processors, and what a string such as `+cumode,-xnack` does to them.

use crate::tables::{AMDGCN_FEATURES, AMDGCN_PROCESSORS, IMPLIED_BY_FEATURE, IMPLIED_BY_PROCESSOR};

/// A feature of `amdgcn`. Each has a constant, such as [`Feature::CUMODE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(pub(crate) u16);

impl Feature {
    pub fn from_name(name: &str) -> Option<Feature> {
        AMDGCN_FEATURES.binary_search(&name).ok().map(|index| Feature(index as u16))
    }

    pub fn name(self) -> &'static str {
        AMDGCN_FEATURES[usize::from(self.0)]
    }

    fn all() -> impl Iterator<Item = Feature> {
        (0..AMDGCN_FEATURES.len() as u16).map(Feature)
    }

    fn implied(self) -> &'static [u16] {
        IMPLIED_BY_FEATURE[usize::from(self.0)]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeatureSet([u64; 5]);

impl FeatureSet {
    /// Empty for a processor that LLVM does not know.
    pub fn of_processor(name: &str) -> FeatureSet {
        let mut set = FeatureSet::default();
        if let Ok(index) = AMDGCN_PROCESSORS.binary_search(&name) {
            IMPLIED_BY_PROCESSOR[index].iter().for_each(|&id| set.enable(Feature(id)));
        }
        set
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.0[usize::from(feature.0 / 64)] >> (feature.0 % 64) & 1 == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = Feature> {
        Feature::all().filter(|&feature| self.has(feature))
    }

    /// Whether `other` has every feature that this set has.
    pub fn is_subset_of(&self, other: &FeatureSet) -> bool {
        self.0.iter().zip(other.0).all(|(own, other)| own & !other == 0)
    }

    /// Turns on `feature` and all that it implies.
    pub fn enable(&mut self, feature: Feature) {
        self.0[usize::from(feature.0 / 64)] |= 1 << (feature.0 % 64);
        feature.implied().iter().for_each(|&id| self.enable(Feature(id)));
    }

    /// Turns off `feature` and all that imply it. So `-wavefrontsize64` takes `gfx9` with it.
    pub fn disable(&mut self, feature: Feature) {
        if self.has(feature) {
            self.0[usize::from(feature.0 / 64)] &= !(1 << (feature.0 % 64));
            let dependents = Feature::all().filter(|other| other.implied().contains(&feature.0));
            dependents.for_each(|other| self.disable(other));
        }
    }

    /// Applies each entry in turn, and skips those that name no feature.
    pub fn apply(&mut self, string: &str) {
        for entry in string.split(',') {
            match Feature::from_name(name_in(entry)) {
                Some(feature) if entry.starts_with('+') => self.enable(feature),
                Some(feature) => self.disable(feature),
                None => {}
            }
        }
    }
}

/// An entry of a feature string without its sign.
pub(crate) fn name_in(entry: &str) -> &str {
    entry.strip_prefix(['+', '-']).unwrap_or(entry)
}
