//! The attributes that public types share, so that each has the same shape in Rust, JSON and TypeScript.

/// Data that is written as JSON, and read back.
macro_rules! data {
    ($($item:tt)*) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        $($item)*
    };
}

/// What a function is asked. A misspelt field is refused.
macro_rules! request {
    ($($item:tt)*) => {
        #[derive(Clone, Debug, serde::Deserialize, derive_setters::Setters)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        #[setters(prefix = "with_", strip_option)]
        #[non_exhaustive]
        $($item)*
    };
}
