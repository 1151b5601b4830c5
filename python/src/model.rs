//! Models, and the calls that take one.

use crate::convert::{Object, pickled, read, unpickled, write};
use crate::log::Log;
use crate::policy::{Functions, read_with};
use crate::running::{Callback, run, run_quietly};
use beliefcover::theory::{CoveringRequest, ForgettingRequest};
use beliefcover::{CoverageRequest, GuaranteesRequest, ModelArrays, SimulateRequest, ValueRequest};
use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, PyArray3, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

#[pyclass(frozen, eq, module = "beliefcover._core")]
#[derive(PartialEq)]
pub struct Model(pub beliefcover::Model);

/// Whatever is None takes the core's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Arrays<'py> {
    transition: PyReadonlyArray3<'py, f64>,
    emission: PyReadonlyArray3<'py, f64>,
    reward: PyReadonlyArray2<'py, f64>,
    discount: f64,
    initial: Option<Vec<f64>>,
    first_emission: Option<PyReadonlyArray2<'py, f64>>,
    states: Option<Vec<String>>,
    actions: Option<Vec<String>>,
    observations: Option<Vec<String>>,
}

fn rows(table: ArrayView2<f64>) -> Vec<Vec<f64>> {
    table.outer_iter().map(|row| row.to_vec()).collect()
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn from_arrays(py: Python, given: Arrays) -> PyResult<Self> {
        let [transition, emission] = [&given.transition, &given.emission]
            .map(|tables| tables.as_array().outer_iter().map(rows).collect::<Vec<_>>());
        let mut arrays =
            ModelArrays::new(&transition, &emission, &rows(given.reward.as_array()), given.discount);
        arrays.first_emission = given.first_emission.map(|table| rows(table.as_array()));
        arrays.initial = given.initial.unwrap_or(arrays.initial);
        arrays.states = given.states.unwrap_or(arrays.states);
        arrays.actions = given.actions.unwrap_or(arrays.actions);
        arrays.observations = given.observations.unwrap_or(arrays.observations);
        run_quietly(py, || beliefcover::Model::from_arrays(arrays)).map(Self)
    }

    fn tables<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (arrays, tables) = (run_quietly(py, || self.0.to_arrays())?, PyDict::new(py));
        tables.set_item("transition", PyArray3::from_vec3(py, &arrays.transition)?)?;
        tables.set_item("emission", PyArray3::from_vec3(py, &arrays.emission)?)?;
        tables.set_item("reward", PyArray2::from_vec2(py, &arrays.reward)?)?;
        let first = arrays.first_emission.map(|table| PyArray2::from_vec2(py, &table));
        tables.set_item("first_emission", first.transpose()?)?;
        Ok(tables)
    }

    #[getter]
    fn states(&self) -> &[String] {
        self.0.states()
    }

    #[getter]
    fn actions(&self) -> &[String] {
        self.0.actions()
    }

    #[getter]
    fn observations(&self) -> &[String] {
        self.0.observations()
    }

    #[getter]
    fn discount(&self) -> f64 {
        self.0.discount()
    }

    #[getter]
    fn initial<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_vec(py, self.0.initial())
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        self.0.warnings()
    }

    #[new]
    fn unpickle(py: Python, version: &str, bytes: &[u8]) -> PyResult<Self> {
        unpickled(py, version, bytes).map(Self)
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(&str, Vec<u8>)> {
        Ok((env!("CARGO_PKG_VERSION"), pickled(py, &self.0)?))
    }
}

#[pyfunction]
pub fn preset<'py>(py: Python<'py>, request: &Object) -> PyResult<(Model, Object<'py>, Object<'py>)> {
    let request = read(request)?;
    let preset = run_quietly(py, || beliefcover::preset(&request))?;
    Ok((Model(preset.model), write(py, &preset.behavior)?, write(py, &preset.target)?))
}

#[pyfunction]
pub fn read_model(py: Python, source: &[u8]) -> PyResult<Model> {
    run_quietly(py, || beliefcover::read_model(source)).map(Model)
}

#[pyfunction]
pub fn write_model<'py>(py: Python<'py>, model: &Model, request: &Object) -> PyResult<Object<'py>> {
    let request = read(request)?;
    write(py, &run_quietly(py, || beliefcover::write_model(&model.0, &request))?)
}

#[pyfunction]
pub fn read_policy<'py>(
    py: Python<'py>,
    model: &Model,
    sources: Vec<PyBackedBytes>,
) -> PyResult<Object<'py>> {
    write(py, &run_quietly(py, || beliefcover::read_policy(&model.0, &sources))?)
}

#[pyfunction]
pub fn write_policy<'py>(
    py: Python<'py>,
    model: &Model,
    policy: &Object,
    request: &Object,
) -> PyResult<Object<'py>> {
    let (policy, request) = (read(policy)?, read(request)?);
    write(py, &run_quietly(py, || beliefcover::write_policy(&model.0, &policy, &request))?)
}

#[pyfunction]
pub fn simulate(
    py: Python,
    model: &Model,
    request: &Object,
    functions: Functions,
    progress: Callback,
) -> PyResult<Log> {
    let request = read_with(request, functions, |request: &mut SimulateRequest| vec![&mut request.policy])?;
    run(py, progress, |progress| beliefcover::simulate(&model.0, &request, progress)).map(Log)
}

#[pyfunction]
pub fn solve<'py>(
    py: Python<'py>,
    model: &Model,
    request: &Object,
    progress: Callback,
) -> PyResult<Object<'py>> {
    let request = read(request)?;
    write(py, &run(py, progress, |progress| beliefcover::solve(&model.0, &request, progress))?)
}

/// The core's function from a model, and a request with these policies, to plain data.
macro_rules! on_a_model {
    ($name:ident, $request:ty, $($policy:ident),*) => {
        #[pyfunction]
        pub fn $name<'py>(
            py: Python<'py>,
            model: &Model,
            request: &Object,
            functions: Functions,
            progress: Callback,
        ) -> PyResult<Object<'py>> {
            let request = read_with(request, functions, |request: &mut $request| vec![$(&mut request.$policy),*])?;
            write(py, &run(py, progress, |progress| beliefcover::$name(&model.0, &request, progress))?)
        }
    };
}

on_a_model!(coverage, CoverageRequest, behavior, target);
on_a_model!(covering_numbers, CoveringRequest, policy);
on_a_model!(forgetting, ForgettingRequest, policy);
on_a_model!(guarantees, GuaranteesRequest, behavior, target);
on_a_model!(value, ValueRequest, policy);
