//! Optionally, a model that compares text by its meaning.

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;

use easy_ext::ext;
use lifeworld_core::{Cell, Digest};
use lifeworld_kernel::view::View;
use lifeworld_signals::vectors::Profile;

use crate::{Error, Result, World};

/// Turns text into vectors for [`World::similar`]. Without one, texts are compared by their words.
pub trait TextModel: Send {
    /// Stored vectors are used again only under the same name.
    fn name(&self) -> &str;

    /// One vector of length 1 for each text. An error says what went wrong.
    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String>;
}

type Attached = RefCell<Option<Box<dyn TextModel>>>;

pub(crate) fn text_model<'a>(view: &View<'a>) -> Option<Ref<'a, dyn TextModel>> {
    Ref::filter_map(view.session.attachments.get::<Attached>()?.borrow(), Option::as_deref).ok()
}

impl World {
    pub fn set_text_model(&mut self, model: impl TextModel + 'static) {
        self.session.attachments.insert::<Attached>(RefCell::new(Some(Box::new(model))));
    }

    /// For work that a model which is slow or out of reach must not hold up.
    pub(crate) fn without_text_model<T>(&self, work: impl FnOnce() -> T) -> T {
        let Some(attached) = self.session.attachments.get::<Attached>() else { return work() };
        let model = attached.take();
        let outcome = work();
        attached.replace(model);
        outcome
    }
}

#[ext(TextModelView)]
pub(crate) impl View<'_> {
    /// What an embedding is stored under: the model and the text.
    fn embedding_key(&self, profile: &Profile) -> Option<String> {
        let (model, text) = (text_model(self)?, profile.text());
        (!text.is_empty()).then(|| Digest::default().text(model.name()).text(&text).hex())
    }

    /// Gives each profile its embedding, running the model only on text that `table` lacks.
    fn embed<'p>(
        &self,
        table: &str,
        profiles: impl Iterator<Item = &'p mut Profile>,
    ) -> Result<()> {
        let Some(model) = text_model(self) else { return Ok(()) };
        let stored = self.stored().map(|ledger| ledger.table(table)).transpose()?.flatten();
        let mut known: BTreeMap<String, Vec<f32>> = BTreeMap::new();
        for row in stored.iter().flat_map(|table| table.rows()) {
            if let [.., Cell::Text(key), Cell::Text(json)] = row {
                known.extend(
                    serde_json::from_str(json).ok().map(|vector| (key.to_string(), vector)),
                );
            }
        }
        let keyed: Vec<_> = profiles.filter_map(|it| Some((self.embedding_key(it)?, it))).collect();
        let missing = keyed.iter().filter(|it| !known.contains_key(&it.0));
        let missing: BTreeMap<_, _> = missing.map(|(key, it)| (key.clone(), it.text())).collect();
        if !missing.is_empty() {
            let (keys, texts): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
            let failed = |cause| Error::input(format!("the text model {}: {cause}", model.name()));
            known.extend(keys.into_iter().zip(model.embed(&texts).map_err(failed)?));
        }
        keyed.into_iter().for_each(|(key, profile)| profile.embedding = known.get(&key).cloned());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{ingest, world};
    use crate::{Consolidate, Erase};

    struct OutOfReach;

    impl TextModel for OutOfReach {
        fn name(&self) -> &str {
            "far"
        }

        fn embed(&self, _: &[String]) -> Result<Vec<Vec<f32>>, String> {
            Err("no network".to_owned())
        }
    }

    #[test]
    fn an_erasure_does_not_need_the_model() {
        let (mut world, history) = (world(), tempfile::tempdir().unwrap());
        let walk =
            |who| json!({"person": who, "activity": "walk", "start": "2029-12-30T08:00:00Z"});
        let chat = json!({
            "percept_id": "p", "timestamp": "2029-12-30T09:00:00Z",
            "actors": ["Ada"], "summary_text": "A frosty morning by the canal",
        });
        ingest(&world, &[walk("Ada"), walk("Bo"), chat]);
        world.consolidate(&Consolidate::default().snapshots(history.path())).unwrap();
        world.set_text_model(OutOfReach);
        let erased = world.erase(&Erase::entity("Bo")).unwrap();
        assert_eq!((erased.erasure.entries["activity"], erased.unreached.len()), (1, 0));
        assert!(
            world
                .consolidate(&Consolidate::default())
                .unwrap_err()
                .to_string()
                .contains("no network")
        );
    }
}
