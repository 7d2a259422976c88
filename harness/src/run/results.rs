//! Reading, showing and saving what a run left in device memory.

use std::io;
use std::path::Path;

use super::Run;
use super::memory::{Region, View};
use crate::array::file::{Format, write_npy, write_npz};
use crate::array::text;
use crate::array::{Chunks, Element, Layout};
use crate::error::{At, Error, Place, unknown};
use crate::files::write_atomic;

impl Run<'_> {
    /// A region as elements of a type, or as bytes if it has none or they don't divide it.
    pub(crate) fn view(&self, region: Region) -> View<'_> {
        let typed = region.element.and_then(|element| Layout::of_bytes(element, region.bytes).ok());
        let layout = typed.unwrap_or(Layout { element: Element::U8, count: region.bytes });
        View { device: &self.device, address: region.address, layout }
    }

    pub(crate) fn region(&self, name: &At<String>) -> Result<Region, Error> {
        self.scope.region(name).map_err(|problem| self.scope.case.locate(problem))
    }

    /// Every buffer, and every symbol under `[expect]`.
    pub(crate) fn results(&self) -> Result<Vec<(&str, View<'_>)>, Error> {
        let plan = &self.scope.case.plan;
        let expected = self.expected().map(|expect| &expect.contents.name);
        let symbols = expected.filter(|name| !self.scope.buffers.contains_key(&name.value));
        let names = plan.buffers.iter().map(|buffer| &buffer.contents.name).chain(symbols);
        names.map(|name| Ok((name.value.as_str(), self.view(self.region(name)?)))).collect()
    }

    /// The results, and every other `__device__` variable.
    pub(crate) fn state(&self) -> Result<Vec<(&str, View<'_>)>, Error> {
        let mut state = self.results()?;
        for (name, symbol) in self.scope.modules.globals() {
            if !state.iter().any(|(known, view)| *known == name || view.address == symbol.address) {
                state.push((name, self.view(Region { address: symbol.address, bytes: symbol.size, element: None })));
            }
        }
        Ok(state)
    }

    pub(super) fn read_results(&self) -> Result<(), Error> {
        let expect = &self.scope.case.plan.expect;
        let is_result = |name: &str| expect.is_empty() || expect.iter().any(|it| it.contents.name.value == name);
        let mut results = self.results()?.into_iter().filter(|(name, _)| is_result(name));
        results.try_for_each(|(_, view)| view.chunks(&mut |_, _| Ok(()))).map_err(Error::new)
    }

    fn named(&self, name: &str) -> Result<View<'_>, Error> {
        if self.scope.buffers.contains_key(name) || self.scope.modules.has_symbol(name) {
            return Ok(self.view(self.region(&At { value: name.to_owned(), place: Place::default() })?));
        }
        let known = self.results()?.into_iter().map(|(name, _)| name).chain(self.scope.modules.symbol_names());
        Err(Error::new(unknown("buffer or symbol", name, known)))
    }

    /// The type and the length of a buffer or a symbol.
    pub fn layout(&self, name: &str) -> Result<Layout, Error> {
        Ok(self.named(name)?.layout)
    }

    /// The little-endian bytes of a buffer or a symbol.
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        crate::array::file::write_raw(&mut bytes, &self.named(name)?).map_err(Error::new)?;
        Ok(bytes)
    }

    /// Writes every element of a buffer or a symbol, one a line.
    pub fn print(&self, name: &str, to: &mut dyn io::Write) -> io::Result<()> {
        text::write(to, &self.named(name).map_err(io::Error::other)?)
    }

    /// A line for each buffer and each symbol under `[expect]`, with its first and last values.
    pub fn preview(&self) -> Result<String, Error> {
        const WHOLE: u64 = 16;
        const ENDS: u64 = 4;
        let line = |(name, view): (&str, View<'_>)| {
            let values = match view.layout.count {
                ..=WHOLE => view.show(0, WHOLE)?,
                count => [view.show(0, ENDS)?, vec!["...".to_owned()], view.show(count - ENDS, ENDS)?].concat(),
            };
            Ok(format!("{name}: {} = [{}]\n", view.layout, values.join(", ")))
        };
        self.results()?.into_iter().map(line).collect::<io::Result<_>>().map_err(Error::new)
    }

    /// Writes every buffer, and every symbol under `[expect]`, to an `.npz` file. A lone array may go to an `.npy`
    /// or to text.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let results = self.results()?;
        let arrays: Vec<(&str, &dyn Chunks)> = results.iter().map(|(name, view)| (*name, view as _)).collect();
        let written = write_atomic(path, |file| match (Format::of(path), &arrays[..]) {
            (Format::Npy, [(_, only)]) => write_npy(file, *only),
            (Format::Text, [(_, only)]) => text::write(file, *only),
            (Format::Npy | Format::Text, _) => Err(io::Error::other("such a file holds one array; save to an .npz")),
            _ => write_npz(file, &arrays, None),
        });
        written.map_err(|error| Error::in_file(path, error))
    }
}
