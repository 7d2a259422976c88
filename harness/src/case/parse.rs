//! The top level of a launch file.

use toml::de::DeTable;
use warplift_loader::PointerWidth;

use super::contents::{Contents, Origin};
use super::keys::{self, expectable_faults};
use super::node::{Node, Parsed, Table};
use super::step::{Changes, Step};
use super::{Buffer, Build, BuildOrigin, Expect, Plan};
use crate::array::compare::Tolerance;
use crate::error::{Blame, Place, Problem};
use crate::settings::{self, Settings};

const NO_MODULE: &str = "`module` is missing; it goes at the top of the file, above the first [table]";

pub(super) fn plan(text: &str) -> Parsed<Plan> {
    let document = DeTable::parse(text).map_err(|error| invalid(text, &error))?;
    let top = Table { entries: document.get_ref(), place: Place(0) };
    // A later format may have other keys, so this comes first.
    top.maybe("format", format)?;
    let top = top.only(keys::TOP)?;
    Ok(Plan {
        builds: top.get("module").ok_or_else(|| top.place.problem(NO_MODULE))?.some(build)?,
        settings: settings(top)?,
        pointer_width: top.maybe("pointer_bits", pointer_width)?,
        defines: top.or_default("defines", |node| node.each(|node| node.text().map(str::to_owned)))?,
        include_dirs: top.or_default("include", |node| node.some(Node::name))?,
        buffers: top.or_default("buffers", |node| node.entries(buffer))?,
        setup: Changes::parse(top, "symbols", symbol)?,
        pins: top.or_default("symbols", |node| node.entries(pin))?.into_iter().flatten().collect(),
        steps: top.get("launch").ok_or_else(|| top.place.problem("there is no [[launch]]"))?.some(Step::parse)?,
        expect: top.or_default("expect", |node| node.entries(expect))?,
        expect_stdout: top.maybe("expect_stdout", Node::text)?.map(str::to_owned),
        expect_fault: top.maybe("expect_fault", |node| node.choice(&expectable_faults()))?,
    })
}

/// Text from a web page or a word processor has spaces and quotes that only look right, so those are named.
fn invalid(text: &str, error: &toml::de::Error) -> Problem {
    let start = error.span().unwrap_or_default().start;
    let (before, after) = text.split_at_checked(start).unwrap_or_default();
    let strange = after.chars().take(1).chain(before.chars().next_back()).find(|c| !c.is_ascii());
    let note = strange.map(|c| format!(" (the character here is U+{:04X}, which is not ASCII)", u32::from(c)));
    Place(start).problem(format!("invalid TOML: {}{}", error.message(), note.unwrap_or_default()))
}

fn format(node: Node<'_>) -> Parsed<()> {
    match node.whole::<u64>()? {
        1 => Ok(()),
        other => Err(node.place().problem(format!("this version of Warplift reads format 1, not {other}"))),
    }
}

fn build(node: Node<'_>) -> Parsed<Build> {
    if node.is_text() {
        return Ok(Build { origin: BuildOrigin::LaunchFile(node.name()?), image: None });
    }
    let table = node.table(keys::MODULE)?;
    Ok(Build {
        origin: BuildOrigin::LaunchFile(table.need("file")?.name()?),
        image: table.maybe("image", Node::whole)?,
    })
}

fn pointer_width(node: Node<'_>) -> Parsed<PointerWidth> {
    node.whole().ok().and_then(PointerWidth::from_bits).ok_or_else(|| node.wants("32 or 64"))
}

fn settings(top: Table<'_>) -> Parsed<Settings> {
    let device = |node: Node<'_>| Ok(settings::device_named(node.text()?).at(node.place())?.name.to_owned());
    let checks = |node: Node<'_>| node.each(|node| node.choice(settings::CHECKS)).map(settings::all_of);
    let timeout = |node: Node<'_>| settings::duration(node.number()?.float()).at(node.place());
    let mut settings = Settings::default();
    settings.device = top.maybe("device", device)?;
    settings.checks = top.maybe("check", checks)?;
    settings.sfu = top.maybe("sfu", |node| node.choice(settings::SFU_MODES))?;
    settings.timeout = top.maybe("timeout", timeout)?;
    settings.threads = top.maybe("threads", Node::positive)?;
    Ok(settings)
}

fn buffer(node: Node<'_>) -> Parsed<Buffer> {
    let table = node.table(&[keys::CONTENTS, keys::BUFFER].concat())?;
    Ok(Buffer {
        contents: Contents::from_table(node.key, table)?,
        address: table.maybe("address", Node::whole)?,
        uninitialized: table.or_default("uninitialized", Node::flag)?,
    })
}

fn symbol(node: Node<'_>) -> Parsed<Contents> {
    Contents::from_table(node.key, node.table(&[keys::CONTENTS, keys::SYMBOL].concat())?)
}

fn pin(node: Node<'_>) -> Parsed<Option<(String, u64)>> {
    let address = node.table(&[keys::CONTENTS, keys::SYMBOL].concat())?.maybe("address", Node::whole)?;
    Ok(address.map(|address| (node.key.to_owned(), address)))
}

fn expect(node: Node<'_>) -> Parsed<Expect> {
    let table = node.table(keys::EXPECT)?;
    table.one_of(&["file", "values", "fill", "sha256"])?;
    let allowance = |key| {
        table.or_default(key, |node| {
            let allowed = Some(node.number()?.float()).filter(|allowed| allowed.is_finite() && *allowed >= 0.0);
            allowed.ok_or_else(|| node.wants("a number from 0 up"))
        })
    };
    let expect = Expect {
        contents: Contents::from_table(node.key, table)?,
        sha256: table.maybe("sha256", digest)?,
        tolerance: Tolerance { ulp: allowance("ulp")?, abs: allowance("abs")?, rel: allowance("rel")? },
    };
    if expect.sha256.is_some() && expect.tolerance != Tolerance::default() {
        return Err(node
            .place()
            .problem("a `sha256` matches exactly or not at all; a tolerance needs `file` or `values`"));
    }
    Ok(expect)
}

fn digest(node: Node<'_>) -> Parsed<String> {
    let text = node.text()?;
    if text.len() != 64 || !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(node.place().problem("`sha256` needs 64 hexadecimal digits"));
    }
    Ok(text.to_ascii_lowercase())
}

impl Expect {
    /// Whether it names a buffer without saying what that should hold, for `--bless` to fill in.
    pub(crate) fn is_blank(&self) -> bool {
        self.sha256.is_none() && matches!(self.contents.origin, Origin::Unsaid)
    }
}
