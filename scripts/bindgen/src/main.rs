//! `beliefcover-bindgen INPUT.wasm FOLDER` does what `wasm-bindgen --target web` does. With no arguments it prints its version.
//!
//! The whole command also holds a test runner, a web server and a TLS stack, which take minutes to compile.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, folder] = &arguments[..] else {
        println!(env!("CARGO_PKG_VERSION"));
        return Ok(());
    };
    Bindgen::new()
        .input_path(input)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(folder)?;
    Ok(())
}
