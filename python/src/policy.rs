//! Python's functions as policies. A request holds only their kind, and they come beside it.

use crate::convert::{Object, read};
use crate::running::caller;
use beliefcover::Policy;
use beliefcover::policies::{PolicyFunction, PolicyInput};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

/// For each policy of a request, in order: its `BeliefPolicy` or `HistoryPolicy`, if it has one.
pub type Functions = Vec<Option<Py<PyAny>>>;

struct Function {
    ask: Py<PyAny>,
    caller: Py<PyAny>,
    input: PolicyInput,
}

impl PolicyFunction for Function {
    fn input(&self) -> PolicyInput {
        self.input
    }

    fn probabilities(&self, rows: &[f64], width: usize) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
        let answer = Python::try_attach(|py| -> PyResult<_> {
            let rows = PyArray1::from_slice(py, rows).reshape([rows.len() / width, width])?;
            let answer = self.caller.bind(py).call_method1("ask", (&self.ask, rows))?;
            Ok(answer.extract::<PyReadonlyArray1<f64>>()?.to_vec()?)
        });
        // The caller has already raised the function's own exception.
        answer.and_then(Result::ok).ok_or_else(|| "its caller has left".into())
    }
}

/// Decodes a request, and puts each function in its place among `policies`.
pub fn read_with<T: DeserializeOwned>(
    request: &Object,
    functions: Functions,
    policies: impl FnOnce(&mut T) -> Vec<&mut Policy>,
) -> PyResult<T> {
    let (py, mut decoded) = (request.py(), read(request)?);
    for (mut policy, function) in policies(&mut decoded).into_iter().zip(functions) {
        let Some(function) = function else { continue };
        while let Policy::EpsilonGreedy { policy: inner, .. }
        | Policy::Lifted { policy: inner, .. }
        | Policy::Boltzmann { policy: inner, .. } = policy
        {
            policy = inner;
        }
        let reads_beliefs = function.bind(py).getattr("_reads_beliefs")?.is_truthy()?;
        let input = if reads_beliefs { PolicyInput::Beliefs } else { PolicyInput::Histories };
        *policy =
            Policy::function(Function { ask: function.getattr(py, "_ask")?, caller: caller(py)?, input });
    }
    Ok(decoded)
}
