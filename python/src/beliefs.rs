//! Calls that take or give many beliefs, which cross as NumPy's arrays without a copy.

use crate::convert::{BeliefcoverError, Object, raised, read, write};
use crate::log::Log;
use crate::model::Model;
use crate::policy::{Functions, read_with};
use crate::running::{Callback, run};
use beliefcover::internal::{decode, fill_beliefs, indices_of, logged_belief_count};
use beliefcover::models::Reference;
use beliefcover::{ReachableRequest, update_beliefs};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use numpy::{PyReadonlyArray2, PyReadwriteArrayDyn};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde_json::Value;

/// From a name, an index, an array of indices, or a list of either.
fn indices(given: &Object, names: &[String], what: &str) -> PyResult<Vec<u32>> {
    if let Ok(array) = given.cast::<PyArray1<i64>>()
        && let Ok(indices) = array.readonly().as_slice()?.iter().map(|&index| u32::try_from(index)).collect()
    {
        return Ok(indices);
    }
    let given = if given.is_instance_of::<PyUntypedArray>() { &given.call_method0("tolist")? } else { given };
    let all = match pythonize::depythonize(given)? {
        Value::String(name) => Ok(vec![Reference::Name(name)]),
        Value::Array(all) => all.into_iter().map(decode).collect(),
        one => decode(one).map(|one| vec![one]),
    };
    all.map_err(|error| BeliefcoverError::new_err(format!("{what}: {error}")))
        .and_then(|all| indices_of(&all, names, what).map_err(raised))
}

/// Updates one belief or rows of them in place, and returns the observation's probability for each.
#[pyfunction]
pub fn update_belief<'py>(
    py: Python<'py>,
    model: &Model,
    mut beliefs: PyReadwriteArrayDyn<f64>,
    action: &Object,
    observation: &Object,
) -> PyResult<Object<'py>> {
    let (model, states, is_one) = (&model.0, model.0.states().len(), beliefs.ndim() == 1);
    if !matches!(*beliefs.shape(), [width] | [_, width] if width == states) {
        return Err(BeliefcoverError::new_err(format!(
            "belief has the shape {:?}. Give {states} numbers, one for each state, or rows of them.",
            beliefs.shape()
        )));
    }
    let actions = indices(action, model.actions(), "action")?;
    let observations = indices(observation, model.observations(), "observation")?;
    let beliefs = beliefs.as_slice_mut()?;
    let found = run(py, None, |progress| update_beliefs(model, beliefs, &actions, &observations, progress))?;
    if is_one { found[0].into_bound_py_any(py) } else { Ok(found.into_pyarray(py).into_any()) }
}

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
    result.set_item("kind", "cover")?;
    result.set_item("centerBeliefs", PyArray2::from_vec2(py, &cover.center_beliefs)?)?;
    Ok(result)
}
