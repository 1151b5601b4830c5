//! Logs, and the calls that read, write and split them.

use crate::convert::{Object, pickled, raised, read, unpickled, write};
use crate::running::{Callback, run, run_quietly};
use beliefcover::Column;
use beliefcover::internal::{
    FILE_BYTES, MISSING, ROWS, Values, add_target, log_frame, log_from_frame, read_log_with_rows, table_rows,
};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

#[pyclass(frozen, eq, module = "beliefcover._core")]
#[derive(PartialEq)]
pub struct Log(pub beliefcover::Log);

#[pymethods]
impl Log {
    #[getter]
    fn episodes(&self) -> usize {
        self.0.episodes()
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.rows()
    }

    #[getter]
    fn horizon(&self) -> usize {
        self.0.horizon()
    }

    #[getter]
    fn actions(&self) -> &[String] {
        self.0.actions()
    }

    #[getter]
    fn action_indices<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.0.action_indices().iter().map(|&action| action.into()))
    }

    #[getter]
    fn observations(&self) -> &[String] {
        self.0.observations()
    }

    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.columns()
    }

    #[getter]
    fn covariates(&self) -> Vec<String> {
        self.0.covariate_names()
    }

    #[getter]
    fn rule_columns<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        write(py, &self.0.rule_columns())
    }

    #[getter]
    fn roles<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        write(py, self.0.roles())
    }

    #[getter]
    fn study(&self) -> String {
        self.0.study()
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        self.0.warnings()
    }

    #[getter]
    fn table_rows<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<u32>>> {
        table_rows(&self.0).map(|rows| PyArray1::from_slice(py, rows))
    }

    fn select(&self, py: Python, episodes: Vec<usize>) -> PyResult<Self> {
        run_quietly(py, || self.0.select(&episodes)).map(Self)
    }

    /// Each column's numbers, or its labels with a code for each row. A missing value's code is −1.
    fn frame<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Object<'py>)>> {
        let column = |values| match values {
            Values::Numbers(numbers) => Ok(PyArray1::from_vec(py, numbers).into_any()),
            Values::Categories { names, codes } => {
                let codes = codes.into_iter().map(|code| if code == MISSING { -1 } else { i64::from(code) });
                (names, PyArray1::from_iter(py, codes)).into_bound_py_any(py)
            }
        };
        let frame = run_quietly(py, || log_frame(&self.0))?;
        frame.into_iter().map(|(name, values)| Ok((name, column(values)?))).collect()
    }

    /// A copy with a target's probabilities as further columns, and the policy that reads them.
    fn with_target<'py>(
        &self,
        py: Python<'py>,
        by_action: Vec<(String, PyReadonlyArray1<f64>)>,
    ) -> PyResult<(Self, Object<'py>)> {
        let columns = by_action.into_iter().map(|(action, column)| (action, column.as_array().to_vec()));
        let mut log = self.0.clone();
        let policy = add_target(&mut log, columns.collect()).map_err(raised)?;
        Ok((Self(log), write(py, &policy)?))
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
pub fn read_log(py: Python, source: &[u8], options: &Object, progress: Callback) -> PyResult<Log> {
    let options = read(options)?;
    run(py, progress, |progress| read_log_with_rows(source, &options, progress)).map(Log)
}

/// Refuses a table or a file by its size, before it is loaded.
#[pyfunction]
#[pyo3(signature = (*, rows = 0, size = 0))]
pub fn check_size(rows: u64, size: u64) -> PyResult<()> {
    ROWS.check(rows).and(FILE_BYTES.check(size)).map(drop).map_err(raised)
}

#[pyfunction]
pub fn columns_worth_reading(table: &Object, options: &Object) -> PyResult<Vec<bool>> {
    beliefcover::internal::columns_worth_reading(read(table)?, &read(options)?).map_err(raised)
}

/// Numbers, or labels with the index of each row's.
#[derive(FromPyObject)]
pub enum GivenColumn<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Labels(Vec<String>, PyReadonlyArray1<'py, u32>),
}

#[pyfunction]
pub fn log_from_columns(py: Python, columns: &Object, options: &Object) -> PyResult<Log> {
    let (options, mut converted) = (read(options)?, Vec::new());
    for column in columns.try_iter()? {
        let (name, values, is_categorical): (String, Option<GivenColumn>, bool) = column?.extract()?;
        let column = match &values {
            None => Column::unread(name),
            Some(GivenColumn::Numbers(numbers)) => {
                let numbers = numbers.as_slice()?;
                py.detach(|| Column::numbers(name, numbers.iter().copied()))
            }
            Some(GivenColumn::Labels(labels, codes)) => {
                let codes = codes.as_slice()?;
                py.detach(|| Column::coded(name, labels, codes))
            }
        };
        converted.push(if is_categorical { column.into_categories() } else { column });
    }
    run(py, None, |progress| log_from_frame(converted, &options, progress)).map(Log)
}

#[pyfunction]
pub fn write_log<'py>(py: Python<'py>, log: &Log) -> PyResult<Object<'py>> {
    write(py, &run_quietly(py, || beliefcover::write_log(&log.0))?)
}

#[pyfunction]
pub fn split_log(py: Python, log: &Log, request: &Object) -> PyResult<(Log, Log)> {
    let request = read(request)?;
    let split = run_quietly(py, || beliefcover::split_log(&log.0, &request))?;
    Ok((Log(split.training), Log(split.held_out)))
}
