//! The engine as a Web Worker: a `Request` comes in, and `Reply` messages go out.

use wasm_bindgen::prelude::*;
use wavepass_api::Request;
use wavepass_api::worker::Reply;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        // If even this fails, the page still sees the trap that follows.
        let _ = post(&Reply::Panic(panic.to_string()));
    }));
    let listener = Closure::<dyn Fn(MessageEvent) -> Result<(), JsValue>>::new(answer);
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    post(&Reply::Catalogue(wavepass_driver::catalogue())).unwrap_throw();
}

fn answer(message: MessageEvent) -> Result<(), JsValue> {
    let request: Request = serde_wasm_bindgen::from_value(message.data())?;
    post(&Reply::Settings(wavepass_driver::settings(&request)))?;
    post(&Reply::Report(Box::new(wavepass_driver::run_for_page(&request, now))))
}

fn post(reply: &Reply) -> Result<(), JsValue> {
    scope().post_message(&serde_wasm_bindgen::to_value(reply)?)
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
