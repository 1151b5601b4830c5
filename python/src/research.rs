//! What the core knows of a policy as arrays, and the parts of a benchmark.

use crate::convert::{Object, read, write};
use crate::log::Log;
use crate::model::Model;
use crate::policy::{Functions, read_with};
use crate::running::{Callback, run};
use beliefcover::internal::{self, EstimateRequest, LogRequest};
use beliefcover::{Policy, ValueRequest};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

type Numbers<'py> = Bound<'py, PyArray1<f64>>;

/// The probabilities row after row, and the warnings.
#[pyfunction]
pub fn action_probabilities<'py>(
    py: Python<'py>,
    log: &Log,
    model: Option<&Model>,
    policy: &Object,
    functions: Functions,
) -> PyResult<(Numbers<'py>, Vec<String>)> {
    let policy = read_with(policy, functions, |policy: &mut Policy| vec![policy])?;
    let found =
        run(py, None, |_| beliefcover::action_probabilities(&log.0, model.map(|model| &model.0), &policy))?;
    Ok((found.probabilities.into_pyarray(py), found.warnings))
}

/// The values row after row, and their standard errors, which are 0 where they are exact.
#[pyfunction]
pub fn q_values<'py>(
    py: Python<'py>,
    model: &Model,
    beliefs: PyReadonlyArray2<f64>,
    request: &Object,
    functions: Functions,
    progress: Callback,
) -> PyResult<(Numbers<'py>, Numbers<'py>)> {
    let request = read_with(request, functions, |request: &mut ValueRequest| vec![&mut request.policy])?;
    let beliefs = beliefs.as_slice()?;
    let found = run(py, progress, |progress| beliefcover::q_values(&model.0, beliefs, &request, progress))?;
    let errors = found.iter().map(|q| q.standard_error.unwrap_or(0.0));
    Ok((PyArray1::from_iter(py, found.iter().map(|q| q.to_f64())), PyArray1::from_iter(py, errors)))
}

#[pyfunction]
pub fn benchmark_log(py: Python, model: &Model, request: &Object, functions: Functions) -> PyResult<Log> {
    let request =
        read_with(request, functions, |request: &mut LogRequest| vec![&mut request.simulation.policy])?;
    run(py, None, |progress| internal::benchmark_log(&model.0, &request, progress)).map(Log)
}

#[pyfunction]
pub fn benchmark_estimate<'py>(
    py: Python<'py>,
    model: &Model,
    log: &Log,
    request: &Object,
    functions: Functions,
) -> PyResult<Object<'py>> {
    let request = read_with(request, functions, |request: &mut EstimateRequest| vec![&mut request.target])?;
    write(py, &run(py, None, |progress| internal::benchmark_estimate(&model.0, &log.0, &request, progress))?)
}

#[pyfunction]
pub fn accuracy<'py>(py: Python<'py>, request: &Object) -> PyResult<Object<'py>> {
    write(py, &internal::accuracy(&read(request)?))
}
