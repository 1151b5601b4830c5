mod certificate;
mod formulas;
