//! Reading every input once, and sorting its rows by world.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lifeworld_core::{Entry, EntryKind, LearntTrust, Name, Ontology, Order as _, Time, Zone};
use lifeworld_formats::{Located, Options, WorldZones};
use lifeworld_kernel::setup::ZoneSetting;
use lifeworld_kernel::view::collect;
use lifeworld_kernel::write::Writer;
use lifeworld_storage::{EntryFilter, Transaction};

use super::keys::WorldKeys;
use super::spill::Spill;
use super::{Batch, WorldOutcome};
use crate::erase::{Barred, entry_hash};
use crate::ingest::{Loader, ROWS_SHOWN, refusal};
use crate::planning::SharedWorkspace;
use crate::{Error, Ingested, Input, Result, World};

/// Deeper than any real layout, and an end to a loop of links.
const DEEPEST_FOLDER: usize = 32;

/// Where a world notes the key that it was made for.
const OWN_KEY: &str = "batch_key";

/// No row can name it, so it stands for those that name none.
pub(super) const NO_WORLD: &str = "";

/// What becomes of a world once its rows are loaded.
pub(super) enum Fate {
    Kept,
    /// With the trust that its consolidation will most likely learn. If that is known before its
    /// claims are stored, they need not be judged again.
    Passing {
        trust: LearntTrust,
    },
}

pub(super) struct Routed<'b> {
    pub spill: Spill,
    pub files: Vec<String>,
    /// Worlds with a file of their own that could not be read.
    pub unreadable: BTreeMap<Name, Error>,
    /// The files that may give other rows another night, as a calendar does.
    unsettled: BTreeSet<usize>,
    /// A share stands for many files, which then are not numbered as the inputs are.
    pub has_shares: bool,
    /// What a new world starts with.
    settings: Vec<Entry>,
    /// The zones that a column gives new worlds.
    pub zones: BTreeMap<Name, Zone>,
    keys: WorldKeys,
    workspace: SharedWorkspace,
    pub batch: &'b Batch,
    pub now: Time,
}

impl<'b> Routed<'b> {
    pub fn read(
        batch: &'b Batch,
        inputs: Vec<Input>,
        model: &World,
        folder: Option<(&Path, &WorldKeys)>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let keys = folder.map(|it| it.1.clone()).unwrap_or_default();
        let zones = folder.map(|it| super::zones::of_files(it.0));
        let view = model.view()?;
        let settings =
            collect(|keep| view.for_each_entry(EntryFilter::All, |stored| keep(stored.entry)))?;
        let (spill, now) = (Spill::default(), view.now);
        let (files, unreadable, workspace) =
            (Vec::new(), BTreeMap::new(), SharedWorkspace::of(&model.session));
        let unsettled = BTreeSet::new();
        let mut routed = Self {
            spill,
            files,
            unreadable,
            unsettled,
            has_shares: false,
            settings,
            zones: BTreeMap::new(),
            keys: keys.clone(),
            workspace,
            batch,
            now,
        };

        let (key, mut options) = (batch.key(), batch.reading(&view));
        let mut inputs = expand(inputs)?;
        for (world, zone) in
            super::zones::of_column(&mut inputs, &options, &keys, zones.as_ref(), warnings)?
        {
            match zone {
                Ok(zone) => drop(routed.zones.insert(world, zone)),
                Err(error) => drop(routed.unreadable.insert(world, error)),
            }
        }
        let named = routed.zones.clone();
        let zone_of: WorldZones = std::sync::Arc::new(move |world| {
            let world = keys.world(world);
            named.get(&world).cloned().or_else(|| zones.as_ref()?(&world))
        });
        for input in inputs {
            if input.file().is_some_and(super::zones::is_list) {
                routed.files.push(String::new());
                continue;
            }
            if let Some(path) = input.file().filter(|path| super::shares::is_share(path)) {
                routed.add_share(path)?;
                routed.has_shares = true;
                continue;
            }
            let owner = input.file().and_then(|path| world_in_path(path, key));
            let owner = owner.map(|it| routed.keys.world(&it));
            let world = owner.clone().unwrap_or_else(|| Name::trusted(NO_WORLD));
            let (default, zone_of) = (view.setup.zone.clone(), zone_of.clone());
            options.zone = zone_of(&world).unwrap_or(default.clone());
            options.world_zones =
                Some(std::sync::Arc::new(move |world| zone_of(world).or(Some(default.clone()))));
            let file = routed.files.len();
            routed.files.push(String::new());
            match (routed.add(file, input, &options, &world, warnings), owner) {
                (Err(error), Some(world)) if error.kind() == crate::ErrorKind::Input => {
                    routed.spill.add(&world, file, &Default::default())?;
                    routed.unreadable.insert(world, error);
                }
                // Nothing says whose rows were lost, so no world can be called complete.
                (outcome, _) => outcome?,
            }
        }
        Ok(routed)
    }

    fn add(
        &mut self,
        file: usize,
        input: Input,
        options: &Options,
        fallback: &Name,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let (name, input) = input.open()?;
        self.files[file] = name;
        lifeworld_formats::stream(&input, options, |read| {
            warnings.extend(read.warnings.iter().map(ToString::to_string));
            self.unsettled.extend(lifeworld_formats::calendar::has_export(&read).then_some(file));
            let mut by_world = BTreeMap::<Name, lifeworld_formats::Batch>::new();
            let world = |named: &Option<Name>| self.keys.world(named.as_ref().unwrap_or(fallback));
            read.claims
                .into_iter()
                .for_each(|row| by_world.entry(world(&row.world)).or_default().claims.push(row));
            read.entries
                .into_iter()
                .for_each(|row| by_world.entry(world(&row.world)).or_default().entries.push(row));
            read.bad_rows
                .into_iter()
                .for_each(|row| by_world.entry(world(&row.world)).or_default().bad_rows.push(row));
            by_world.iter().try_for_each(|(world, rows)| self.spill.add(world, file, rows))
        })
    }

    pub fn has_input(&self, world: &str) -> bool {
        self.spill.bytes(world) > 0
    }

    /// By their numbers: those that a world which `failed` has rows in, and the unsettled ones.
    pub fn files_to_read_again<'a>(
        &self,
        failed: impl Iterator<Item = &'a str>,
    ) -> Result<BTreeSet<usize>> {
        let mut files = self.unsettled.clone();
        for world in failed {
            self.spill.replay(world, |file, _| {
                files.insert(file);
                Ok(())
            })?;
        }
        Ok(files)
    }

    /// Gives `world` its name, the run's clock, rules and workspace and, in one transaction, its
    /// ontology and rows. In a world that is kept, erased rows are left out, and counted.
    pub fn load(&self, name: &str, world: &mut World, fate: Fate) -> Result<(Ingested, usize)> {
        if let Some(error) = self.unreadable.get(name) {
            return Err(error.clone());
        }
        if name != NO_WORLD {
            world.session.name = name.to_owned();
        }
        match self.batch.now {
            Some(_) => world.set_now(Some(self.now)),
            None => world.hold_clock(self.now),
        }
        world.session.rules.clone_from(&self.batch.rules);
        self.workspace.attach_to(&mut world.session);
        world.write(|writer| {
            require_own_file(&writer.ledger, name)?;
            writer.ledger.set_meta(OWN_KEY, name)?;
            let warning = self.set_up(name, writer)?;
            let view = writer.view()?;
            if let Fate::Passing { trust } = &fate
                && *trust != LearntTrust::default()
            {
                writer.add(trust)?;
            }
            let (barred, exported) =
                (Barred::of(&view)?, self.batch.dialect.observed_at.as_deref());
            let exported_at =
                exported.and_then(|it| lifeworld_formats::read_time(it, &view.setup.zone).ok());
            let (mut brought, mut erased) = (Vec::new(), 0);
            let mut loader = Loader::new(writer, self.batch.skip_invalid);
            self.spill.replay(name, |file, mut rows| {
                let mut admit = |hash: i64, is_barred: bool| {
                    erased += usize::from(is_barred);
                    brought.extend((!is_barred).then_some(hash));
                    !is_barred
                };
                if matches!(fate, Fate::Kept) {
                    rows.claims.retain(|Located { value, .. }| {
                        let hash = Barred::claim_hash(value, exported_at);
                        admit(hash, barred.has_claim(value, exported_at))
                    });
                    rows.entries.retain(|Located { value, .. }| {
                        admit(entry_hash(value), barred.has_entry(value))
                    });
                }
                loader.load(self.files.get(file).map_or("", String::as_str), rows)
            })?;
            let mut ingested = loader.finish()?;
            ingested.warnings.extend(warning);
            brought.sort_unstable();
            writer.ledger.note_batch_rows(&brought)?;
            Ok((ingested, erased))
        })
    }

    /// Gives a new world the run's settings, and one that exists its ontology. Returns a warning.
    fn set_up(&self, name: &str, writer: &mut Writer) -> Result<Option<String>> {
        if writer.recorded.write > 1 {
            let Some(entry) = self.settings.iter().find(|it| it.kind == Ontology::KIND) else {
                return Ok(None);
            };
            return writer.replace_ontology(entry.read().map_err(Error::input)?);
        }
        self.settings.iter().try_for_each(|entry| writer.add_entry(entry).map(drop))?;
        if let Some(zone) = self.zones.get(name) {
            writer.add(&ZoneSetting { timezone: zone.name().to_owned() })?;
        }
        Ok(None)
    }

    /// The rows that name no world, which fail like a world unless they may be skipped.
    pub fn strays(&self) -> Result<WorldOutcome> {
        let skipped = self.stray_rows()?;
        if self.batch.skip_invalid {
            return Ok(WorldOutcome { ok: true, skipped, ..WorldOutcome::default() });
        }
        let shown = &skipped[..skipped.len().min(ROWS_SHOWN)];
        Ok(WorldOutcome::failed(NO_WORLD, &Error::input(refusal(shown, skipped.len()))))
    }

    fn stray_rows(&self) -> Result<Vec<crate::SkippedRow>> {
        let key = self.batch.key();
        let stray = format!(
            "it names no world; give it a {key} column, or put its file in a folder called {key}=NAME"
        );
        collect(|keep| {
            self.spill.replay(NO_WORLD, |file, rows| {
                let (claims, entries) = (rows.claims.iter(), rows.entries.iter());
                let good =
                    BTreeSet::from_iter(claims.map(Located::row).chain(entries.map(Located::row)));
                let bad = rows.bad_rows.iter().map(|row| (row.line, row.reason()));
                let mut reasons =
                    Vec::from_iter(good.iter().map(|it| (it.0, stray.clone())).chain(bad));
                reasons.order_by_key(|it| it.0);
                let file = &self.files[file];
                reasons.into_iter().try_for_each(|(line, reason)| {
                    keep(crate::SkippedRow { file: file.clone(), line, reason })
                })
            })
        })
    }
}

/// Where file names ignore case, the keys `Cy` and `cy` lead to one file, and must not share it.
pub(super) fn require_own_file(ledger: &Transaction, name: &str) -> Result<()> {
    match ledger.meta(OWN_KEY)? {
        Some(known) if known == name => Ok(()),
        Some(known) if known.to_lowercase() == name.to_lowercase() => Err(Error::input(format!(
            "its file holds the world {known:?}; keys must differ in more than case where file names ignore it"
        ))),
        _ => Ok(()),
    }
}

/// Folders become their files, in order, without the hidden ones and markers such as `_SUCCESS`.
pub(super) fn expand(inputs: Vec<Input>) -> Result<Vec<Input>> {
    let mut files = Vec::new();
    for input in inputs {
        match input.file().filter(|path| path.is_dir()) {
            Some(folder) => walk(folder, 0, &mut files)?,
            None => files.push(input),
        }
    }
    Ok(files)
}

fn walk(folder: &Path, depth: usize, files: &mut Vec<Input>) -> Result<()> {
    let unreadable = |cause| Error::input(format!("{}: {cause}", folder.display()));
    if depth == DEEPEST_FOLDER {
        return Err(Error::input(format!(
            "{} is more than {DEEPEST_FOLDER} folders deep",
            folder.display()
        )));
    }
    let listing =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(unreadable)?;
    paths.retain(|path| {
        !path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '_'])
    });
    paths.order();
    for path in paths {
        if path.is_dir() { walk(&path, depth + 1, files)? } else { files.push(Input::path(path)) }
    }
    Ok(())
}

pub(super) fn world_in_path(path: &Path, key: &str) -> Option<Name> {
    let named = |folder: &std::ffi::OsStr| {
        Name::new(&unescape(folder.to_str()?.strip_prefix(key)?.strip_prefix('=')?)).ok()
    };
    path.parent()?.iter().rev().find_map(named)
}

/// A world's name as a file name on any system, in the way that Hive and Spark escape folders.
pub(super) fn escape(name: &str) -> String {
    let is_unsafe = |index, letter: char| {
        letter.is_ascii_control()
            || "%/\\:*?\"<>|".contains(letter)
            || (index == 0 && letter == '.')
    };
    let escaped = |(index, letter)| {
        if is_unsafe(index, letter) {
            format!("%{:02X}", letter as u32)
        } else {
            letter.to_string()
        }
    };
    name.char_indices().map(escaped).collect()
}

pub(super) fn unescape(file_name: &str) -> String {
    let mut parts = file_name.split('%');
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_at_checked(2).and_then(|(code, rest)| {
            Some((u8::from_str_radix(code, 16).ok().filter(u8::is_ascii)?, rest))
        }) {
            Some((byte, rest)) => {
                name.extend(std::iter::once(char::from(byte)).chain(rest.chars()))
            }
            None => name.extend(["%", part]),
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_is_one_harmless_file_name() {
        assert_eq!(escape("../Zoë 100%"), "%2E.%2FZoë 100%25");
        assert_eq!(unescape("%2E.%2FZoë 100%25"), "../Zoë 100%");
        assert_eq!(unescape("50%é%"), "50%é%");
        assert_eq!(
            world_in_path(Path::new("in/user=a%2Fb/day=3/x.ics"), "user"),
            Some(Name::trusted("a/b"))
        );
    }
}
