//! With a text model: the items whose meaning is nearest to a query's.
//!
//! A write never waits for the model. An item is embedded by the first search that may see it.

use std::collections::BTreeMap;

use lifeworld_core::Order as _;
use lifeworld_kernel::Session;
use lifeworld_storage::{Shelf, TextSource};

use super::item::Item;
use super::search::Search;
use crate::time::text_model;
use crate::{Error, Result};

const NEAREST: usize = 60;
/// A lower cosine is what any two sentences have.
const UNRELATED: f64 = 0.25;
/// What a cosine of 1 above that would be worth, where a rare word is worth 5.
const WORTH: f64 = 16.0;
/// So that a first search which runs out of time leaves the next one less to do.
const TEXTS_A_WRITE: usize = 256;

type Embedded = Vec<(i64, TextSource, Vec<f32>)>;

fn embed(model: &dyn crate::TextModel, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    let failed = |cause| Error::input(format!("the text model {}: {cause}", model.name()));
    if texts.is_empty() { Ok(Vec::new()) } else { model.embed(texts).map_err(failed) }
}

/// Embeds those of `ids` that the view may see.
fn embed_items(view: &lifeworld_kernel::view::View, ids: &[i64]) -> Result<Embedded> {
    let (mut items, mut texts) = (Vec::new(), Vec::new());
    for &id in ids {
        if let Some(source) = view.unmasked_ledger().text_source(id)?
            && let Some(item) = Item::load(view, &source)?
        {
            let people = String::from_iter(item.people().iter().map(|it| format!("{it}: ")));
            texts.push(people + &item.prose());
            items.push((id, source));
        }
    }
    let vectors = text_model(view).map_or(Ok(Vec::new()), |model| embed(&*model, &texts))?;
    Ok(items.into_iter().zip(vectors).map(|((id, source), it)| (id, source, it)).collect())
}

/// Stores the vectors that are missing, as far as the world can be written.
pub fn store_vectors(session: &Session) -> Result<()> {
    let (name, missing) = {
        let view = session.view()?;
        let Some(name) = text_model(&view).map(|it| it.name().to_owned()) else { return Ok(()) };
        drop(view);
        let (view, mut missing) =
            (super::index::searchable(session, lifeworld_kernel::Request::default())?, Vec::new());
        view.unmasked_ledger().for_each_text_vector(&name, |id, vector| {
            missing.extend(vector.is_none().then_some(id));
        })?;
        (name, missing)
    };
    for (done, ids) in missing.chunks(TEXTS_A_WRITE).enumerate() {
        session
            .report("embedding for recall", (done * TEXTS_A_WRITE) as f64 / missing.len() as f64);
        let view = session.view()?;
        if !super::index::is_current(&view)? {
            break;
        }
        let embedded = embed_items(&view, ids)?;
        drop(view);
        if embedded.is_empty() {
            continue;
        }
        let Some(ledger) = session.store.write_if_free()? else { break };
        for (id, source, vector) in &embedded {
            ledger.set_text_vector(*id, source, &name, vector)?;
        }
        ledger.commit()?;
    }
    Ok(())
}

/// Loads the nearest items, and gives what each earns. Empty without a model.
pub fn likeness(search: &mut Search, query: &str) -> Result<BTreeMap<i64, f64>> {
    let view = search.view;
    let Some(model) = text_model(view).filter(|_| !query.trim().is_empty()) else {
        return Ok(BTreeMap::new());
    };
    let asked = embed(&*model, &[query.to_owned()])?.concat();
    let cosine =
        |vector: &[f32]| f64::from(vector.iter().zip(&asked).map(|(a, b)| a * b).sum::<f32>());
    let wanted = [Shelf::Statements, Shelf::Moments].map(|shelf| search.ids(shelf));
    let (mut near, mut missing) = (Vec::new(), Vec::new());
    view.unmasked_ledger().for_each_text_vector(model.name(), |id, vector| match vector {
        _ if !wanted.iter().any(|ids| ids.contains(&id)) => {}
        Some(vector) => near.push((id, cosine(vector))),
        None => missing.push(id),
    })?;
    near.extend(embed_items(view, &missing)?.iter().map(|it| (it.0, cosine(&it.2))));
    near.retain(|it| it.1 > UNRELATED);
    near.order_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    let mut loaded = 0;
    for (id, _) in &near {
        loaded += usize::from(loaded < NEAREST && search.load(*id)?.is_some());
    }
    Ok(near.into_iter().map(|(id, cosine)| (id, WORTH * (cosine - UNRELATED))).collect())
}
