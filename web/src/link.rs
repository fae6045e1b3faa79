//! The state in the address: a compressed link, `#ir=...&args=...`, or `#example=NAME`.
//!
//! Links live for ever in bug reports, so these forms never change their meaning.

use std::rc::Rc;

use percent_encoding::percent_decode_str;
use wavepass_share::{Session, link as compressed};

use crate::knobs::Knobs;
use crate::selection::Selection;
use crate::views::VIEWS;
use crate::{Work, examples, glue};

/// All that a link or a session file brings back.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub work: Work,
    /// An index into `VIEWS`.
    pub view: usize,
    pub selection: Selection,
    pub knobs: Rc<Knobs>,
}

impl Scene {
    /// The link that opens it on this page, or why there is none.
    pub async fn address(&self) -> Result<String, String> {
        let page = glue::window().location().href().unwrap_or_default();
        let packed = glue::deflate(&compressed::text(self.session())?).await;
        compressed::address(&page, &packed.to_vec())
    }

    /// All but the work, as a draft stores it: a session file with no input.
    pub fn outlook(&self) -> String {
        Self { work: Work::default(), ..self.clone() }.session().into_file()
    }

    pub fn with_outlook(self, outlook: &str) -> Self {
        match read_file(outlook) {
            Ok(Some(scene)) => Self { work: self.work, ..scene },
            _ => self,
        }
    }

    pub fn session(&self) -> Session {
        let Selection { function, step, value, launch } = &self.selection;
        Session {
            ir: self.work.ir.to_string(),
            args: self.work.args.clone(),
            split: self.work.split.clone(),
            view: VIEWS[self.view].name.replace(' ', "-").to_ascii_lowercase(),
            function: function.clone().unwrap_or_default(),
            step: step.map(|step| step.to_string()).unwrap_or_default(),
            value: value.map(|value| value.to_string()).unwrap_or_default(),
            launch: launch.clone(),
            knobs: self.knobs.to_string(),
            other: self.work.other.to_string(),
        }
    }
}

impl From<Session> for Scene {
    fn from(session: Session) -> Self {
        let Session { ir, args, split, view, function, step, value, launch, knobs, other } =
            session;
        let function = Some(function).filter(|name| !name.is_empty());
        Self {
            work: Work { ir: ir.into(), args, split, other: other.into() },
            knobs: Knobs::read(&knobs).into(),
            view: view_named(&view),
            selection: Selection {
                function,
                step: step.parse().ok(),
                value: value.parse().ok(),
                launch,
            },
        }
    }
}

/// The first tab, for a name that is not known.
fn view_named(name: &str) -> usize {
    let name = name.replace('-', " ");
    VIEWS.iter().position(|view| view.name.eq_ignore_ascii_case(&name)).unwrap_or(0)
}

/// The fragment in the address bar.
pub fn fragment() -> String {
    glue::window().location().hash().unwrap_or_default()
}

/// What a session file holds, if `text` is one.
pub fn read_file(text: &str) -> Result<Option<Scene>, String> {
    Ok(Session::from_file(text)?.map(Scene::from))
}

/// What a fragment names, if it names anything.
pub async fn read(fragment: &str) -> Result<Option<Scene>, String> {
    let Some(packed) = compressed::packed(fragment)? else { return read_uncompressed(fragment) };
    let text = glue::inflate(packed, compressed::MAX_TEXT).await.map(|text| text.to_vec());
    Ok(Some(compressed::session(text.as_deref().ok())?.into()))
}

fn read_uncompressed(fragment: &str) -> Result<Option<Scene>, String> {
    let Some(name) = field(fragment, "example") else {
        return Ok(read_plain(fragment)?.map(Scene::from));
    };
    let example = examples::find(name).ok_or("This link names an example that is not here.")?;
    let view = view_named(field(fragment, "view").unwrap_or(example.view()));
    Ok(Some(Scene { work: example.work(), view, ..Scene::default() }))
}

fn read_plain(fragment: &str) -> Result<Option<Session>, String> {
    let ir = field(fragment, "ir");
    if ir.or(field(fragment, "args")).is_none() {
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
    let ir = ir.map_or_else(|| Ok(examples::first().work().ir.to_string()), decode)?;
    let mut session = Session { ir, ..Session::default() };
    for (name, value) in session.fields() {
        *value = decode(field(fragment, name).unwrap_or_default())?;
    }
    Ok(Some(session))
}

fn field<'a>(fragment: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = fragment.trim_start_matches('#').split('&');
    fields.find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::Spot;

    fn ir_and_args(fragment: &str) -> [String; 2] {
        let Work { ir, args, .. } = read_uncompressed(fragment).unwrap().unwrap().work;
        [ir.to_string(), args]
    }

    #[test]
    fn a_session_holds_the_whole_scene() {
        let work =
            Work { ir: "ir".into(), args: "-S".into(), split: "-j=3".into(), other: "b".into() };
        let knobs = Rc::new(Knobs::read("only=f"));
        let function = Some("@f".into());
        let selection = Selection {
            function,
            step: Some(0),
            value: Some(Spot::Before(-1)),
            launch: "--arg=7".into(),
        };
        for view in 0..VIEWS.len() {
            let scene = Scene {
                work: work.clone(),
                view,
                selection: selection.clone(),
                knobs: knobs.clone(),
            };
            assert_eq!(Scene::from(scene.session()), scene);
        }
    }

    #[test]
    fn tells_a_plus_from_a_space() {
        assert_eq!(ir_and_args("#ir=a%201e+0&args=-mattr=+w"), ["a 1e+0", "-mattr=+w"]);
        assert_eq!(ir_and_args("#args=-S+-mattr%3D%2Bw&ir=a+b"), ["a b", "-S -mattr=+w"]);
    }

    #[test]
    fn ignores_other_fragments_and_refuses_damaged_ones() {
        assert_eq!(read_uncompressed("#top"), Ok(None));
        assert!(read_uncompressed("#ir=%C3").unwrap_err().contains("damaged"));
        assert!(read_uncompressed("#example=none").unwrap_err().contains("example"));
    }
}
