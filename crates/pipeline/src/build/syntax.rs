//! The syntax of `-passes=`: names, commas and parentheses, with no meaning yet.

use std::fmt;

use super::PipelineError;

/// How deep parentheses may nest in a pipeline.
pub const NESTING_LIMIT: usize = 256;

/// `text`, or `text(inner, ...)`.
#[derive(Debug, PartialEq, Eq)]
pub struct Element<'a> {
    /// The name with its `<parameters>`.
    pub text: &'a str,
    pub inner: Vec<Element<'a>>,
}

impl fmt::Display for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)?;
        for (index, element) in self.inner.iter().enumerate() {
            write!(f, "{}{element}", if index == 0 { '(' } else { ',' })?;
        }
        f.write_str(if self.inner.is_empty() { "" } else { ")" })
    }
}

pub fn parse(pipeline: &str) -> Result<Vec<Element<'_>>, PipelineError> {
    let mut open: Vec<(&str, Vec<Element>)> = Vec::new();
    let mut list = Vec::new();
    let mut rest = pipeline;
    loop {
        let (text, after) = rest.split_at(rest.find([',', '(', ')']).unwrap_or(rest.len()));
        if text.is_empty() {
            return Err(malformed(pipeline, rest, "a pass name"));
        }
        if let Some(inside) = after.strip_prefix('(') {
            if open.len() == NESTING_LIMIT {
                return Err(PipelineError::new(format!(
                    "the pipeline nests deeper than the limit of {NESTING_LIMIT}"
                )));
            }
            open.push((text, std::mem::take(&mut list)));
            rest = inside;
            continue;
        }
        list.push(Element { text, inner: Vec::new() });
        rest = after;
        while let Some(outside) = rest.strip_prefix(')') {
            let (text, outer) = open.pop().ok_or_else(|| malformed(pipeline, rest, "','"))?;
            let inner = std::mem::replace(&mut list, outer);
            list.push(Element { text, inner });
            rest = outside;
        }
        match rest.strip_prefix(',') {
            Some(next) => rest = next,
            None if rest.is_empty() && open.is_empty() => return Ok(list),
            None if open.is_empty() => return Err(malformed(pipeline, rest, "','")),
            None => return Err(malformed(pipeline, rest, "',' or ')'")),
        }
    }
}

fn malformed(pipeline: &str, rest: &str, expected: &str) -> PipelineError {
    let place = match rest.chars().next() {
        Some(found) => {
            let column = pipeline.len() - rest.len() + 1;
            format!("at character {column} of the pipeline, found '{found}'")
        }
        None => "at the end of the pipeline".to_owned(),
    };
    PipelineError::new(format!("expected {expected} {place}"))
}

/// The text between the angle brackets if `text` is `name<...>`, or `""` if it is just `name`.
pub fn parameters_of<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    match text.strip_prefix(name)? {
        "" => Some(""),
        rest => rest.strip_prefix('<')?.strip_suffix('>'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(pipeline: &str) -> String {
        parse(pipeline).unwrap_err().message
    }

    #[test]
    fn nests() {
        let leaf = |text| Element { text, inner: Vec::new() };
        let function = Element { text: "function", inner: vec![leaf("b<x;y=1>"), leaf("c")] };
        assert_eq!(parse("a,function(b<x;y=1>,c),d").unwrap(), [leaf("a"), function, leaf("d")]);
    }

    #[test]
    fn says_where_the_syntax_breaks() {
        assert_eq!(error("a,"), "expected a pass name at the end of the pipeline");
        assert_eq!(error("f()"), "expected a pass name at character 3 of the pipeline, found ')'");
        assert_eq!(error("f(a"), "expected ',' or ')' at the end of the pipeline");
        assert_eq!(error("a)"), "expected ',' at character 2 of the pipeline, found ')'");
        assert_eq!(error("f(a)b"), "expected ',' at character 5 of the pipeline, found 'b'");
    }

    #[test]
    fn limits_nesting() {
        let nested = |depth| format!("{}a{}", "f(".repeat(depth), ")".repeat(depth));
        assert!(parse(&nested(NESTING_LIMIT)).is_ok());
        assert!(error(&nested(100_000)).contains("limit of 256"));
    }
}
