//! The steps of a run. `-O3` makes a hundred thousand of them, so they cross to the page as bytes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    /// Those of passes, of units and of groups.
    pub names: Vec<String>,
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    pub steps: Vec<Step>,
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    pub groups: Vec<Group>,
}

impl Timeline {
    pub fn name(&self, index: u32) -> &str {
        &self.names[index as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub pass: u32,
    /// A function, or else the module or a component of its call graph.
    pub unit: u32,
    /// The innermost one.
    pub group: Option<u32>,
    pub outcome: Outcome,
    /// How many instructions the unit gained.
    pub growth: i32,
    /// Absent for the steps of a pasted log.
    pub microseconds: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    Changed,
    /// A log has not shown this unit before.
    FirstDump,
    /// LLVM has the pass here, and wavepass does not.
    Absent,
}

impl Outcome {
    pub fn is_change(self) -> bool {
        matches!(self, Self::Changed | Self::FirstDump)
    }
}

/// The steps that one list of passes made on one component, function or loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    /// `cgscc`, `function` or `loop`.
    pub kind: u32,
    pub unit: u32,
    pub parent: Option<u32>,
    pub steps: u32,
    pub changes: u32,
}

/// A step at which some text came into a function, or left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub step: u32,
    pub appears: bool,
}

trait Record: Copy + From<Words> + Into<Words> {}
impl<T: Copy + From<Words> + Into<Words>> Record for T {}

type Words = [u32; 6];
const NONE: u32 = u32::MAX;

fn some(word: u32) -> Option<u32> {
    (word != NONE).then_some(word)
}

impl From<Step> for Words {
    fn from(Step { pass, unit, group, outcome, growth, microseconds }: Step) -> Self {
        let (group, time) = (group.unwrap_or(NONE), microseconds.unwrap_or(NONE));
        [pass, unit, group, outcome as u32, growth.cast_unsigned(), time]
    }
}

impl From<Words> for Step {
    fn from([pass, unit, group, outcome, growth, time]: Words) -> Self {
        use Outcome::{Absent, Changed, FirstDump, Unchanged};
        let outcome = [Unchanged, Changed, FirstDump, Absent][outcome as usize];
        let growth = growth.cast_signed();
        Self { pass, unit, group: some(group), outcome, growth, microseconds: some(time) }
    }
}

impl From<Group> for Words {
    fn from(Group { kind, unit, parent, steps, changes }: Group) -> Self {
        [kind, unit, parent.unwrap_or(NONE), steps, changes, 0]
    }
}

impl From<Words> for Group {
    fn from([kind, unit, parent, steps, changes, _]: Words) -> Self {
        Self { kind, unit, parent: some(parent), steps, changes }
    }
}

fn pack<T: Record, S: Serializer>(records: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    let words = records.iter().flat_map(|&record| Into::<Words>::into(record));
    serializer.serialize_bytes(&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

fn unpack<'de, T: Record, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes: Vec<u8> = serde_bytes::deserialize(deserializer)?;
    let (records, _) = bytes.as_chunks().0.as_chunks();
    Ok(records.iter().map(|words| T::from(words.map(u32::from_le_bytes))).collect())
}
