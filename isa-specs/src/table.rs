//! Rows, and a generation's table of them.

use crate::{Part, Pattern, fermi, tesla};

/// Which meaning the lifter gives a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// One of Tesla's.
    Tesla(tesla::Op),
    /// One of Fermi's, or of those that Kepler adds to them.
    Fermi(fermi::Op),
}

/// One encoding.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// What it means.
    pub opcode: Opcode,
    /// The bits that identify it. No word matches two rows of a table.
    pub pattern: Pattern,
    /// Words that fit the pattern, but are another row's.
    pub except: Option<Pattern>,
    /// What comes before the mnemonic.
    pub prefix: &'static [Part],
    /// NVIDIA's name.
    pub mnemonic: &'static str,
    /// What comes after the mnemonic.
    pub syntax: &'static [Part],
}

impl Row {
    /// Whether a word is this row's.
    pub fn matches(&self, word: u64) -> bool {
        self.pattern.matches(word) && !self.except.is_some_and(|except| except.matches(word))
    }
}

/// A generation's encodings.
#[derive(Debug)]
pub struct Table {
    /// Groups of rows, each under the name of its family.
    pub families: &'static [(&'static str, &'static [Row])],
    /// Matches the first word of an instruction that has only one.
    pub short: Pattern,
    /// Names for hidden bits that have a meaning, to use in the note after an instruction.
    pub hidden_names: &'static [(&'static str, u64)],
}

impl Table {
    /// Every row.
    pub fn rows(&self) -> impl Iterator<Item = &'static Row> + use<> {
        self.families.iter().flat_map(|(_, rows)| *rows)
    }

    /// The size in bytes of the instruction that starts with these bits.
    pub fn size(&self, word: u64) -> u32 {
        if self.short.matches(word) { 4 } else { 8 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Generation;

    /// Whether no word fits both patterns, or one row excepts every word that does.
    fn disjoint(a: &Row, b: &Row) -> bool {
        let excepts_all = |except: Pattern| {
            let common = a.pattern.and(b.pattern);
            except.mask & !common.mask == 0 && except.matches(common.bits)
        };
        !a.pattern.overlaps(b.pattern) || a.except.into_iter().chain(b.except).any(excepts_all)
    }

    #[test]
    fn no_two_rows_overlap() {
        for generation in Generation::ALL {
            let rows: Vec<_> = generation.table().rows().collect();
            for (index, a) in rows.iter().enumerate() {
                for b in &rows[..index] {
                    assert!(disjoint(a, b), "{generation}: {} and {}", a.mnemonic, b.mnemonic);
                }
            }
        }
    }

    #[test]
    fn every_row_has_one_size() {
        for table in Generation::ALL.map(Generation::table) {
            for row in table.rows() {
                assert_eq!(row.pattern.mask & table.short.mask, table.short.mask, "{}", row.mnemonic);
            }
        }
    }
}
