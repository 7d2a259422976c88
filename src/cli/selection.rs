//! Which launch files a command is about.

use std::path::PathBuf;

use warplift_harness::discover;

use super::outcome::Failure;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Selection {
    /// Launch files, or folders: every *.toml under one that has a [[launch]]
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Only the cases whose paths contain TEXT
    #[arg(long, short = 'k', value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out the cases whose paths contain TEXT
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Only every Nth case, starting with the Ith, so that N machines can share a suite
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or("expected I/N, with I from 1 to N, such as 2/8")
}

impl Selection {
    /// Whether one launch file was named.
    pub(super) fn is_single(&self) -> bool {
        matches!(&self.paths[..], [path] if path.is_file())
    }

    /// Whether some of the cases are left out.
    pub(super) fn is_partial(&self) -> bool {
        self.shard.is_some() || !self.filter.is_empty() || !self.skip.is_empty()
    }

    /// The launch files. Finding none is an error, but a shard may come out empty.
    pub(super) fn cases(&self) -> Result<Vec<PathBuf>, Failure> {
        let mut cases = discover(&self.paths)?;
        let found = cases.len();
        if found == 0 {
            let paths: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Err(Failure::new(format!("found no cases: no *.toml under {} has a [[launch]]", paths.join(", "))));
        }
        let has = |path: &PathBuf, texts: &[String]| texts.iter().any(|text| path.to_string_lossy().contains(text));
        cases.retain(|path| (self.filter.is_empty() || has(path, &self.filter)) && !has(path, &self.skip));
        if cases.is_empty() {
            return Err(Failure::new(format!("found no cases: --filter and --skip leave none of the {found}")));
        }
        let (index, count) = self.shard.unwrap_or((1, 1));
        Ok(cases.into_iter().skip(index - 1).step_by(count).collect())
    }
}
