//! Calls that take or give many beliefs, which cross as NumPy's arrays without a copy.

use crate::convert::{Object, raised, read, write};
use crate::log::Log;
use crate::model::Model;
use crate::policy::{Functions, read_with};
use crate::running::{Callback, run};
use beliefcover::ReachableRequest;
use beliefcover::internal::{fill_beliefs, logged_belief_count};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

#[pyfunction]
pub fn reachable_beliefs<'py>(
    py: Python<'py>,
    model: &Model,
    request: &Object,
    functions: Functions,
    progress: Callback,
) -> PyResult<Object<'py>> {
    let request = read_with(request, functions, |request: &mut ReachableRequest| vec![&mut request.policy])?;
    let mut found =
        run(py, progress, |progress| beliefcover::reachable_beliefs(&model.0, &request, progress))?;
    let beliefs = std::mem::take(&mut found.beliefs);
    let (shape, result) = ([beliefs.len() / found.dimension, found.dimension], write(py, &found)?);
    result.set_item("beliefs", beliefs.into_pyarray(py).reshape(shape)?)?;
    Ok(result)
}

#[pyfunction]
pub fn logged_beliefs<'py>(
    py: Python<'py>,
    model: &Model,
    log: &Log,
    request: &Object,
    progress: Callback,
) -> PyResult<Object<'py>> {
    let (model, log, request) = (&model.0, &log.0, read(request)?);
    let shape = (logged_belief_count(model, log, &request).map_err(raised)?, model.states().len());
    // Most of the time goes on fresh memory. NumPy asks the system for huge pages, and Rust's allocator does not.
    let beliefs = py.import("numpy")?.call_method1("zeros", (shape,))?.cast_into::<PyArray2<f64>>()?;
    let mut view = beliefs.readwrite();
    let out = view.as_slice_mut()?;
    let result =
        write(py, &run(py, progress, |progress| fill_beliefs(model, log, &request, progress, out))?)?;
    result.set_item("beliefs", &beliefs)?;
    Ok(result)
}

#[pyfunction]
pub fn cover<'py>(
    py: Python<'py>,
    beliefs: PyReadonlyArray2<f64>,
    epsilon: f64,
    progress: Callback,
) -> PyResult<Object<'py>> {
    let (dimension, beliefs) = (beliefs.shape()[1], beliefs.as_slice()?);
    let mut cover = run(py, progress, |progress| beliefcover::cover(beliefs, dimension, epsilon, progress))?;
    let [centers, assignment] = [&mut cover.centers, &mut cover.assignment].map(std::mem::take);
    let result = write(py, &cover)?;
    result.set_item("centers", centers.into_pyarray(py))?;
    result.set_item("assignment", assignment.into_pyarray(py))?;
    Ok(result)
}
