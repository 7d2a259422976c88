//! Holding a run's results against `[expect]`.

use std::io;

use super::Run;
use super::memory::{Region, View};
use crate::array::compare::{Tolerance, compare};
use crate::array::{Array, Chunks};
use crate::case::Expect;
use crate::error::{Blame, Error, Problem};

const AS_FLOATS: &str = "if those are the bits of floats, give its entry under [expect] a `type` such as \"f32\"";

/// An entry of `[expect]`, with its file opened and its buffer found.
pub(crate) struct Expectation<'a> {
    entry: &'a Expect,
    region: Region,
    wanted: Wanted<'a>,
}

enum Wanted<'a> {
    Array(Array),
    Digest(&'a str),
}

impl<'a> Run<'a> {
    /// The entries of `[expect]` that concern this build.
    pub(crate) fn expected(&self) -> impl Iterator<Item = &'a Expect> {
        let entries = self.scope.case.plan.expect.iter();
        entries.filter(|entry| !self.scope.is_another_compilers(&entry.contents.name.value))
    }

    /// Where an entry's buffer or symbol is. A `type` in the entry sees it as another type.
    pub(crate) fn expected_region(&self, entry: &Expect) -> Result<Region, Error> {
        let region = self.region(&entry.contents.name)?;
        match entry.contents.element.or(region.element) {
            Some(element) if !element.is_float() && !entry.tolerance.is_exact() => {
                let name = &entry.contents.name.value;
                Err(self.scope.case.locate(entry.contents.place().problem(format!(
                    "`ulp`, `abs` and `rel` are for floats, but `{name}` holds {element}; {AS_FLOATS}"
                ))))
            }
            element => Ok(Region { element, ..region }),
        }
    }

    pub(crate) fn expectation(&self, entry: &'a Expect) -> Result<Expectation<'a>, Error> {
        let (case, contents, region) = (self.scope.case, &entry.contents, self.expected_region(entry)?);
        let wanted: Result<_, Problem> = match &entry.sha256 {
            Some(digest) => Ok(Wanted::Digest(digest)),
            None if entry.is_blank() => Err(contents
                .place()
                .problem("this needs `file`, `values` or `sha256`, which `test --bless` can record")),
            None => contents.resolve(&case.files, region.element, Some(region.bytes)).map(Wanted::Array),
        };
        Ok(Expectation { entry, region, wanted: wanted.map_err(|problem| case.locate(problem))? })
    }

    /// How the result falls short, if it does.
    pub(crate) fn shortfall(&self, expectation: &Expectation<'_>) -> Result<Option<String>, Error> {
        let Expectation { entry, region, wanted } = expectation;
        let (name, actual) = (&entry.contents.name, self.view(*region));
        let tolerance = self.scope.case.tolerance(&name.value);
        let difference = match wanted {
            Wanted::Array(array) => difference(array, &actual, tolerance),
            Wanted::Digest(digest) => actual
                .sha256()
                .map(|actual| (actual != *digest).then(|| format!("expected the sha256 {digest}, got {actual}"))),
        };
        let difference = difference.at(name.place).map_err(|problem| self.scope.case.locate(problem))?;
        let note = match wanted {
            _ if tolerance.is_exact() => String::new(),
            Wanted::Digest(_) => "\n  the tolerance doesn't apply to a digest".to_owned(),
            Wanted::Array(_) if actual.layout.element.is_float() => String::new(),
            Wanted::Array(_) => format!("\n  the tolerance doesn't apply to integers; {AS_FLOATS}"),
        };
        Ok(difference.map(|difference| format!("`{}`: {difference}{note}", name.value)))
    }
}

/// How `actual` differs from `expected`, if it does.
pub(crate) fn difference(expected: &dyn Chunks, actual: &View<'_>, tolerance: Tolerance) -> io::Result<Option<String>> {
    let (wanted, found) = (expected.layout(), actual.layout);
    if wanted.count != found.count || wanted.bytes() != found.bytes() {
        let what = if wanted.bytes() == found.bytes() || wanted.count == found.count { "types" } else { "lengths" };
        return Ok(Some(format!("the {what} differ: expected {wanted}, got {found}")));
    }
    let mismatch = compare(found.element, expected, &|offset, bytes| actual.read(offset, bytes), tolerance)?;
    let note = match wanted.element == found.element {
        true => String::new(),
        false => format!("\n  the expected array holds {}, whose bits were read as {}", wanted.element, found.element),
    };
    Ok(mismatch.map(|mismatch| format!("{mismatch}{note}")))
}
