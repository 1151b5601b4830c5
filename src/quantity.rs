//! A number labelled as exact, an estimate or a bound. It keeps its logarithm, so it may lie outside the range of a double.

use std::f64::consts::LN_10;

/// How a [`Quantity`] relates to the true value.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum Basis {
    /// The true value, up to rounding.
    Exact,
    /// From sampling or a numerical approximation.
    Estimate,
    /// A lower bound.
    AtLeast,
    /// An upper bound.
    AtMost,
    /// The true value is infinite.
    Infinite,
}

impl Basis {
    /// The basis of a figure that rises with each of its inputs. It is a bound only if they all err on the same side.
    pub(crate) fn rising_with(inputs: impl IntoIterator<Item = Self>) -> Self {
        let inexact = inputs.into_iter().filter(|basis| !matches!(basis, Self::Exact | Self::Infinite));
        inexact.reduce(|a, b| if a == b { a } else { Self::Estimate }).unwrap_or(Self::Exact)
    }

    /// What an input counts as there, if the figure falls with it.
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::AtLeast => Self::AtMost,
            Self::AtMost => Self::AtLeast,
            other => other,
        }
    }
}

/// A number with its [`Basis`].
#[apply(data!)]
#[derive(Copy)]
#[serde(deny_unknown_fields)]
pub struct Quantity {
    /// The number; none if it is infinite or outside the range of a double.
    pub value: Option<f64>,
    /// −1, 0 or 1.
    pub sign: i8,
    /// The base-10 logarithm of the magnitude; none for zero and infinity.
    pub log10: Option<f64>,
    /// Whether this is exact, an estimate or a bound.
    pub basis: Basis,
    /// The sampling error of an estimate, if it is known and reliable. For a true value from a grid, its gap from coarser grids.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standard_error: Option<f64>,
}

impl Quantity {
    pub(crate) const INFINITE: Self =
        Self { value: None, sign: 1, log10: None, basis: Basis::Infinite, standard_error: None };

    pub(crate) fn new(value: f64, basis: Basis) -> Self {
        debug_assert!(!value.is_nan());
        let sign = i8::from(value > 0.0) - i8::from(value < 0.0);
        if value.is_infinite() {
            return Self { sign, ..Self::INFINITE };
        }
        let log10 = (sign != 0).then(|| libm::log10(value.abs()));
        Self { value: Some(value + 0.0), sign, log10, basis, standard_error: None }
    }

    pub(crate) fn exact(value: f64) -> Self {
        Self::new(value, Basis::Exact)
    }

    pub(crate) fn estimate(value: f64) -> Self {
        Self::new(value, Basis::Estimate)
    }

    /// A non-negative number, from its natural logarithm.
    pub(crate) fn from_ln(ln: f64, basis: Basis) -> Self {
        if ln.abs() < 700.0 || ln.is_infinite() {
            return Self::new(libm::exp(ln), basis);
        }
        let value = Some(libm::exp(ln)).filter(|value| value.is_normal());
        Self { value, sign: 1, log10: Some(ln / LN_10), basis, standard_error: None }
    }

    pub(crate) fn negated(self) -> Self {
        Self { value: self.value.map(|value| 0.0 - value), sign: -self.sign, ..self }
    }

    /// The ratio of two positive numbers, of which at most one is infinite.
    pub(crate) fn over(self, other: Self) -> Self {
        Self::from_ln(self.ln() - other.ln(), Basis::rising_with([self.basis, other.basis.reversed()]))
    }

    /// A positive power of a non-negative number.
    pub(crate) fn to_the(self, power: f64) -> Self {
        Self::from_ln(power * self.ln(), self.basis)
    }

    pub(crate) fn with_standard_error(self, standard_error: f64) -> Self {
        Self { standard_error: standard_error.is_finite().then_some(standard_error), ..self }
    }

    /// The same number with another basis. Infinity stays infinite.
    pub(crate) fn labelled(self, basis: Basis) -> Self {
        if self.basis == Basis::Infinite { self } else { Self { basis, ..self } }
    }

    /// The natural logarithm of the magnitude: −∞ for zero, +∞ for infinity.
    pub(crate) fn ln(self) -> f64 {
        match (self.log10, self.basis) {
            (Some(log10), _) => log10 * LN_10,
            (None, Basis::Infinite) => f64::INFINITY,
            (None, _) => f64::NEG_INFINITY,
        }
    }

    /// The magnitude as a mantissa and a power of ten. The mantissa stays under 10 when it is printed to a precision of `unit`.
    pub(crate) fn scientific(self, unit: f64) -> (f64, f64) {
        let log10 = self.log10.unwrap_or(0.0);
        let power = libm::floor(log10);
        let mantissa = libm::pow(10.0, log10 - power);
        if mantissa < 10.0 - unit / 2.0 { (mantissa, power) } else { (1.0, power + 1.0) }
    }

    /// The nearest double, which may be zero or infinite.
    pub fn to_f64(self) -> f64 {
        self.value.unwrap_or_else(|| f64::from(self.sign) * libm::exp(self.ln()))
    }
}

/// Four significant digits, after ≈, ≥ or ≤ unless the number is exact.
///
/// ```
/// use beliefcover::{Policy, PresetRequest, Progress, ValueRequest, preset, value};
///
/// let request = ValueRequest::new(Policy::Uniform {}, Some(1));
/// assert_eq!(value(&preset(&PresetRequest::Tiger {})?.model, &request, Progress::none())?.to_string(), "-30.33");
/// # Ok::<(), beliefcover::Error>(())
/// ```
impl std::fmt::Display for Quantity {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mark = match self.basis {
            Basis::Exact | Basis::Infinite => "",
            Basis::Estimate => "≈ ",
            Basis::AtLeast => "≥ ",
            Basis::AtMost => "≤ ",
        };
        if self.log10.is_none() {
            return write!(f, "{mark}{}", self.to_f64());
        }
        let (mantissa, power) = self.scientific(0.001);
        if (-4.0..6.0).contains(&power) {
            return write!(f, "{mark}{:.*}", (3.0 - power) as usize, self.to_f64());
        }
        write!(f, "{mark}{:.3}e{power}", f64::from(self.sign) * mantissa)
    }
}

#[test]
fn a_mantissa_that_rounds_to_ten_is_carried() {
    let shown = [9.9996e7, -9.9996, 9.9994e-9].map(|value| Quantity::exact(value).to_string());
    assert_eq!(shown, ["1.000e8", "-10.00", "9.999e-9"]);
}

/// Every true pair that the labels allow must give a ratio that the result's label allows.
#[test]
fn a_ratio_is_called_exact_or_a_bound_just_when_its_inputs_prove_it() {
    let truths = |basis| match basis {
        Basis::Exact => vec![4.0],
        Basis::AtLeast => vec![4.0, 9.0],
        Basis::AtMost => vec![4.0, 1.0],
        _ => vec![1.0, 4.0, 9.0],
    };
    let bases = [Basis::Exact, Basis::Estimate, Basis::AtLeast, Basis::AtMost];
    for (top, bottom) in bases.into_iter().flat_map(|top| bases.map(|bottom| (top, bottom))) {
        let ratios: Vec<f64> =
            truths(top).into_iter().flat_map(|a| truths(bottom).into_iter().map(move |b| a / b)).collect();
        let expected = match (ratios.iter().any(|&r| r < 1.0), ratios.iter().any(|&r| r > 1.0)) {
            (false, false) => Basis::Exact,
            (false, true) => Basis::AtLeast,
            (true, false) => Basis::AtMost,
            (true, true) => Basis::Estimate,
        };
        assert_eq!(Quantity::new(4.0, top).over(Quantity::new(4.0, bottom)), Quantity::new(1.0, expected));
    }
}
