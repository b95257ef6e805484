//! Keys that are numbers, which a spreadsheet or a data frame respells when it saves a file again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lifeworld_core::{Name, spelling};

use super::folder::ErasedNames;
use crate::Error;

/// The names of the worlds that exist.
#[derive(Clone, Default)]
pub(super) struct WorldKeys(pub Arc<BTreeSet<Name>>);

impl WorldKeys {
    /// One gap in a column of whole numbers has a data frame write `1001` as `1001.0`.
    pub fn world(&self, key: &Name) -> Name {
        if !key.ends_with(|it: char| it.is_ascii_digit()) || self.0.contains(key) {
            return key.clone();
        }
        let whole = Name::trusted(spelling::without_fraction(key));
        let is_number = whole.bytes().all(|it| it.is_ascii_digit());
        let fractional = (is_number && !self.0.contains(&whole)).then(|| format!("{whole}.0"));
        fractional.map(Name::trusted).filter(|it| self.0.contains(it)).unwrap_or(whole)
    }

    /// The new worlds among `names` that may be others respelt, or may be new people. Nothing in a
    /// row tells which.
    pub fn ambiguous<'a>(
        &self,
        names: impl Iterator<Item = &'a Name>,
        erased: &ErasedNames,
    ) -> BTreeMap<Name, Error> {
        let numbers = BTreeMap::from_iter(self.0.iter().map(|it| (bare_number(it), it)));
        let doubt = |name: &Name| {
            // Saving takes zeros and signs away, and never adds them.
            let number =
                Some(bare_number(name)).filter(|_| spelling::bare_id(name) == name.as_str())?;
            let other = match numbers.get(&number) {
                Some(other) => format!("the world {:?}", other.as_str()),
                None => erased.has_number(&number).then(|| "an erased world".to_owned())?,
            };
            let message = format!(
                "its key may be that of {other}, saved as a number; correct the file or, if this is \
                 someone else, create their world with `lifeworld init`"
            );
            Some((name.clone(), Error::input(message)))
        };
        names.filter(|name| !self.0.contains(*name)).filter_map(doubt).collect()
    }
}

/// The digits of a key that is a number, without padding or separators of thousands.
pub(super) fn bare_number(key: &str) -> String {
    let groups = Vec::from_iter(key.split([',', '.', ' ', '\u{a0}', '\u{202f}']));
    let is_grouped = (1..=3).contains(&groups[0].len())
        && groups[1..].iter().all(|it| it.len() == 3)
        && groups.concat().bytes().all(|it| it.is_ascii_digit());
    spelling::bare_id(&if is_grouped { groups.concat() } else { key.to_owned() }).to_owned()
}
