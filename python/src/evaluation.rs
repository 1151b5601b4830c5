//! Calls that learn from a log, and the report of what they found.

use crate::convert::{Object, read, write};
use crate::log::Log;
use crate::model::Model;
use crate::policy::{Functions, read_with};
use crate::running::{Callback, run, run_quietly};
use beliefcover::{CompareRequest, EvaluateRequest};
use pyo3::prelude::*;

#[pyfunction]
pub fn fit_model(py: Python, log: &Log, request: &Object, progress: Callback) -> PyResult<Model> {
    let request = read(request)?;
    run(py, progress, |progress| beliefcover::fit_model(&log.0, &request, progress)).map(Model)
}

#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    log: &Log,
    model: Option<&Model>,
    request: &Object,
    functions: Functions,
    progress: Callback,
) -> PyResult<Object<'py>> {
    let request = read_with(request, functions, |request: &mut EvaluateRequest| vec![&mut request.target])?;
    let model = model.map(|model| &model.0);
    write(py, &run(py, progress, |progress| beliefcover::evaluate(&log.0, model, &request, progress))?)
}

#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    log: &Log,
    model: Option<&Model>,
    request: &Object,
    functions: Functions,
    progress: Callback,
) -> PyResult<Object<'py>> {
    let request = read_with(request, functions, |request: &mut CompareRequest| {
        request.targets.iter_mut().map(|target| &mut target.1).collect()
    })?;
    let model = model.map(|model| &model.0);
    write(py, &run(py, progress, |progress| beliefcover::compare(&log.0, model, &request, progress))?)
}

#[pyfunction]
pub fn report<'py>(
    py: Python<'py>,
    log: &Log,
    model: Option<&Model>,
    request: &Object,
) -> PyResult<Object<'py>> {
    let (model, request) = (model.map(|model| &model.0), read(request)?);
    write(py, &run_quietly(py, || beliefcover::report(&log.0, model, &request))?)
}
