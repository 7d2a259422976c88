//! Keyword arguments as the settings that the command line would make.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use warplift_harness::Settings;
use warplift_harness::settings::{self, CHECKS, SFU_MODES};

/// `None` as a value means the default.
pub(crate) fn parse(options: &Bound<'_, PyDict>) -> PyResult<Settings> {
    let mut settings = Settings::default();
    for (key, value) in options.iter().filter(|(_, value)| !value.is_none()) {
        let key = key.extract::<&str>()?;
        set(&mut settings, key, &value).inspect_err(|error| {
            let _ = error.add_note(options.py(), format!("in the option `{key}`"));
        })?;
    }
    Ok(settings)
}

fn set(settings: &mut Settings, key: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
    match key {
        "device" => settings.device = Some(settings::device_named(value.extract()?).map_err(invalid)?.name.into()),
        "engine" => settings.choose_engine(value.extract()?).map_err(invalid)?,
        "threads" => settings.threads = Some(value.extract::<std::num::NonZeroUsize>()?.get()),
        "sfu" => settings.sfu = Some(choice("sfu", value.extract()?, SFU_MODES)?),
        "timeout" => settings.timeout = Some(settings::duration(value.extract()?).map_err(invalid)?),
        "shuffle" => settings.shuffle = Some(value.extract()?),
        "cache" => settings.no_cache = !value.extract::<bool>()?,
        "stats" => settings.stats = value.extract()?,
        "profile" => settings.profile = value.extract()?,
        "estimate" => settings.estimate = value.extract()?,
        "check" => {
            let list =
                value.extract::<String>().or_else(|_| value.extract().map(|names: Vec<String>| names.join(",")))?;
            let checks = list.split_terminator(',').map(|name| choice("check", name.trim(), CHECKS));
            settings.checks = Some(settings::all_of(checks.collect::<PyResult<Vec<_>>>()?));
        }
        _ => {
            let known = "engine, threads, check, sfu, timeout, shuffle, cache, stats, profile and estimate";
            return Err(PyTypeError::new_err(format!("there is no option `{key}`; there are {known}")));
        }
    }
    Ok(())
}

/// The value that `name` stands for in `table`.
pub(crate) fn choice<T: Copy>(what: &str, name: &str, table: &[(&str, T)]) -> PyResult<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or_else(|| {
        let names: Vec<_> = table.iter().map(|entry| entry.0).collect();
        invalid(format!("{what} must be one of {}, not `{name}`", names.join(", ")))
    })
}

pub(crate) fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}
