//! `recorded.txt` has what `opt` 22 prints for `-mtriple`: the argument, the triple and the layout.

use super::Triple;
use crate::DataLayout;

#[test]
fn triples_are_normalized_and_get_their_layouts() {
    for line in include_str!("recorded.txt").lines() {
        let mut fields = line.split(' ');
        let triple = Triple::normalize(fields.next().unwrap().as_bytes());
        assert_eq!(str::from_utf8(triple.text()).ok(), fields.next(), "{line}");
        let layout = triple.default_data_layout();
        assert_eq!(layout.as_deref(), fields.next(), "{line}");
        DataLayout::parse(layout.unwrap_or_default().as_bytes()).unwrap();
    }
}
