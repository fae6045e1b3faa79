//! The engine as WebAssembly, for the page's worker and the npm package. `web/glue/bindings.d.ts`
//! declares the other side.

use js_sys::Function;
use serde_wasm_bindgen::{from_value, to_value};
use wasm_bindgen::prelude::*;
use wavepass_api::{Request, shell_line};
use wavepass_share::{Session, link};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

fn main() {
    // The trap that would follow says nothing of its cause.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

#[wasm_bindgen]
pub fn catalogue() -> Result<JsValue, JsValue> {
    Ok(to_value(&wavepass_driver::catalogue())?)
}

/// What a link packs. The caller compresses it, and hands that to [`link_address`].
#[wasm_bindgen(js_name = linkText)]
pub fn link_text(file: &[u8], args: Vec<String>, view: String) -> Result<String, JsError> {
    let ir = wavepass_driver::decode(file, "<stdin>").map_err(|why| JsError::new(&why))?;
    let session = Session { ir, args: shell_line(args), view, ..Session::default() };
    link::text(session).map_err(|why| JsError::new(&why))
}

#[wasm_bindgen(js_name = linkAddress)]
pub fn link_address(base: &str, packed: &[u8]) -> Result<String, JsError> {
    link::check_base(base)
        .and_then(|()| link::address(base, packed))
        .map_err(|why| JsError::new(&why))
}

/// Returns the report. `on_settings` hears what the arguments mean before the run starts.
#[wasm_bindgen]
pub fn run(request: JsValue, on_settings: Option<Function>) -> Result<JsValue, JsValue> {
    let request: Request = from_value(request)?;
    if let Some(listener) = on_settings {
        listener
            .call1(&JsValue::NULL, &to_value(&wavepass_driver::settings_for_page(&request))?)?;
    }
    let mut report = wavepass_driver::run_for_page(&request, now);
    // The page has that text, and takes any other as a sign that LLVM needs it.
    report.bare_input.take_if(|input| input.as_bytes() == request.ir);
    Ok(to_value(&report)?)
}
