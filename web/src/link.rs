//! The state in the address: `#ir=...&args=...`, or `#example=NAME`.
//!
//! Links live for ever in bug reports, so these two forms never change their meaning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::{Work, examples};

/// Dots and the like stay readable; all that Markdown or a chat could take for its own does not.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// The fragment, with its `#`, that opens `work` on the tab named `view`.
pub fn write(work: &Work, view: &str) -> String {
    let encode = |text| utf8_percent_encode(text, ESCAPED);
    let mut fragment = format!("#ir={}&args={}", encode(&work.ir), encode(&work.args));
    if !work.split.is_empty() {
        fragment += &format!("&split={}", encode(&work.split));
    }
    fragment + "&view=" + &view.replace(' ', "-").to_lowercase()
}

fn field<'a>(fragment: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = fragment.trim_start_matches('#').split('&');
    fields.find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
}

/// The name of the tab that a fragment opens, in either case.
pub fn view(fragment: &str) -> Option<String> {
    let of_example = || Some(examples::find(field(fragment, "example")?)?.view());
    Some(field(fragment, "view").or_else(of_example)?.replace('-', " "))
}

/// The work that a fragment names, if it names any.
pub fn read(fragment: &str) -> Result<Option<Work>, String> {
    let field = |name| field(fragment, name);
    let (ir, args) = (field("ir"), field("args"));
    if let Some(name) = field("example") {
        let example = examples::find(name).ok_or("This link names an example that is not here.")?;
        return Ok(Some(example.work()));
    }
    if ir.is_none() && args.is_none() {
        return Ok(None);
    }
    // Form encoders write a space as `+`, but in `-mattr=+a` it is a plus. All IR has spaces, so
    // its spelling tells which encoder made the link.
    let is_form = ir.is_some_and(|ir| ir.contains('+')) && !fragment.contains("%20");
    let decode = |text: &str| {
        let text = if is_form { text.replace('+', " ") } else { text.to_owned() };
        let decoded = percent_decode_str(&text).decode_utf8().map(String::from);
        decoded.map_err(|_| "This link is damaged: it does not decode to UTF-8 text.")
    };
    let ir = match ir {
        Some(ir) => decode(ir)?.into(),
        None => examples::first().work().ir,
    };
    let split = decode(field("split").unwrap_or_default())?;
    Ok(Some(Work { ir, args: decode(args.unwrap_or_default())?, split }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn work(ir: &str, args: &str) -> Result<Option<Work>, String> {
        Ok(Some(Work { ir: ir.into(), args: args.into(), ..Work::default() }))
    }

    #[test]
    fn reads_what_it_writes() {
        let (ir, args) = ("%a = é & #0 + \"x\"\n", "-mattr=+a,-b -passes='p<x>'");
        let work = Work { ir: ir.into(), args: args.into(), split: "-j=3".into() };
        let fragment = write(&work, "Call graph");
        assert_eq!(read(&fragment), Ok(Some(work)));
        assert_eq!(view(&fragment).as_deref(), Some("call graph"));
    }

    #[test]
    fn tells_a_plus_from_a_space() {
        assert_eq!(read("#ir=a%201e+0&args=-mattr=+w"), work("a 1e+0", "-mattr=+w"));
        assert_eq!(read("#args=-S+-mattr%3D%2Bw&ir=a+b"), work("a b", "-S -mattr=+w"));
    }

    #[test]
    fn ignores_other_fragments_and_refuses_damaged_ones() {
        assert_eq!(read("#top"), Ok(None));
        assert!(read("#ir=%C3").unwrap_err().contains("damaged"));
        assert!(read("#example=none").unwrap_err().contains("example"));
    }
}
