//! Requests in, and results, errors and pickles out.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::import_exception!(beliefcover._errors, BeliefcoverError);

pub type Object<'py> = Bound<'py, PyAny>;

/// The core's error as Python's.
pub fn raised(error: beliefcover::Error) -> PyErr {
    let code = serde_json::json!(error.code).as_str().map(str::to_owned);
    let question = error.question.as_ref().map(|question| serde_json::json!(question).to_string());
    BeliefcoverError::new_err((error.to_string(), code, error.line, question))
}

/// Decodes a request as JavaScript's are decoded, so that both get the same checks and messages.
pub fn read<T: DeserializeOwned>(request: &Object) -> PyResult<T> {
    beliefcover::internal::decode(pythonize::depythonize(request)?).map_err(raised)
}

pub fn write<'py>(py: Python<'py>, result: &impl Serialize) -> PyResult<Object<'py>> {
    Ok(pythonize::pythonize(py, result)?)
}

pub fn pickled(py: Python, value: &(impl Serialize + Sync)) -> PyResult<Vec<u8>> {
    py.detach(|| rmp_serde::to_vec_named(value)).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// A pickle holds the core's private fields, which mean the same only in the version that wrote them.
pub fn unpickled<T: DeserializeOwned + Send>(py: Python, version: &str, bytes: &[u8]) -> PyResult<T> {
    let refusal = |message| BeliefcoverError::new_err((message, "unsupported"));
    if version != env!("CARGO_PKG_VERSION") {
        return Err(refusal(format!(
            "This was pickled by beliefcover {version}. Load it with that version, and save it with write_log or write_model."
        )));
    }
    py.detach(|| rmp_serde::from_slice(bytes))
        .map_err(|error| refusal(format!("This pickle could not be read ({error}). Make it again.")))
}
