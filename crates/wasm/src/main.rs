//! The engine as WebAssembly, for the page's worker and the npm package. `web/glue/bindings.d.ts`
//! declares the other side.

use js_sys::Function;
use serde_wasm_bindgen::{from_value, to_value};
use wasm_bindgen::prelude::*;
use wavepass_api::Request;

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

/// Returns the report. `on_settings` hears what the arguments mean before the run starts.
#[wasm_bindgen]
pub fn run(request: JsValue, on_settings: Option<Function>) -> Result<JsValue, JsValue> {
    let request: Request = from_value(request)?;
    if let Some(listener) = on_settings {
        listener.call1(&JsValue::NULL, &to_value(&wavepass_driver::settings(&request))?)?;
    }
    let mut report = wavepass_driver::run_for_page(&request, now);
    // The page has that text, and takes any other as a sign that LLVM needs it.
    report.bare_input.take_if(|input| input.as_bytes() == request.ir);
    Ok(to_value(&report)?)
}
