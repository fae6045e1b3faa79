//! Calls the `native_` form of a function.

use wavepass_ir::FloatKind;

use super::library::Builtin;
use super::rewrite::Rewrite;

const HAVE_NATIVE_FORM: &[&str] = &[
    "cos", "divide", "exp", "exp10", "exp2", "log", "log10", "log2", "powr", "recip", "rsqrt",
    "sin", "sincos", "sqrt", "tan",
];

impl Rewrite<'_> {
    pub fn use_native(&mut self, is_chosen: &dyn Fn(&str) -> bool) -> Option<()> {
        let Builtin { prefix, name, real, .. } = self.builtin;
        let has_form = real.kind != FloatKind::Double && HAVE_NATIVE_FORM.contains(&name);
        if !(prefix.is_empty() && has_form && is_chosen(name)) {
            return None;
        }
        self.builtin.prefix = "native_";
        if name == "sincos" {
            return (is_chosen("sin") && is_chosen("cos")).then(|| self.split_sincos())?;
        }
        let native = self.resolve(self.builtin)?;
        self.b.set_callee(self.call, native);
        Some(())
    }

    fn split_sincos(&mut self) -> Option<()> {
        let (sin, cos) = self.resolve_sibling("sin").zip(self.resolve_sibling("cos"))?;
        let angle = self.arg(0);
        let mut b = self.b.build_raw(self.call);
        let (sine, cosine) = (b.call(sin, &[angle], "splitsin"), b.call(cos, &[angle], "splitcos"));
        self.store_cosine(cosine.into());
        self.replace(sine)
    }
}
