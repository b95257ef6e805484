//! Keeping a reply within a size, and telling the caller how to get the rest.

use serde_json::Value;

use super::Object;

/// The field of a reply that says what was left out.
pub const MORE: &str = "more";

/// How the rest of a reply can be had.
#[derive(Clone, Copy)]
pub enum Rest {
    /// The reply has all the items, and the caller asked for those from this one on.
    Skipping(usize),
    /// The reply is a page that starts at `offset`, out of `total` items if that is known.
    Paged { offset: usize, total: Option<usize> },
    /// A write cannot be made again for its reply.
    Unavailable,
}

fn size(value: &Value) -> usize {
    value.to_string().len() + 1
}

/// The reply's lists of records count as one sequence, of which as many are kept as fit in
/// `longest` bytes. Only an item that is too large by itself is shortened.
pub fn bound(reply: &mut Object, rest: Rest, longest: Option<usize>) {
    let is_record = |item: &Value| item.is_object() || item.is_array();
    let lists = reply.values_mut().filter_map(Value::as_array_mut);
    let lists =
        lists.filter(|list| matches!(rest, Rest::Paged { .. }) || list.iter().all(is_record));
    let skipped = if let Rest::Skipping(offset) = rest { offset } else { 0 };
    let (mut room, mut seen, mut kept, mut is_full) = (longest, 0, 0, false);
    for list in lists {
        list.retain(|item| {
            seen += 1;
            if seen <= skipped || is_full {
                return false;
            }
            if let Some(room) = &mut room {
                is_full = kept > 0 && size(item) > *room;
                *room = room.saturating_sub(size(item));
            }
            kept += usize::from(!is_full);
            !is_full
        });
    }
    let (next, total) = match rest {
        Rest::Paged { offset, total } => {
            (offset.saturating_add(kept), total.unwrap_or(offset.saturating_add(seen)))
        }
        Rest::Skipping(_) | Rest::Unavailable => (skipped.saturating_add(kept), seen),
    };
    let mut notes = Vec::new();
    if next < total {
        notes.push(match rest {
            Rest::Unavailable => {
                format!("All was done, but only {next} of {total} items are listed.")
            }
            _ => format!("{} more of {total} items: call again with offset {next}.", total - next),
        });
    }
    if let Some(longest) = longest {
        // The fields beside the lists get a little room of their own.
        let (mut most, allowed) = (longest, longest + longest / 8);
        while most > 1 && reply.values().map(size).sum::<usize>() > allowed {
            most /= 2;
            reply.values_mut().for_each(|value| shorten(value, most, true));
        }
        if most < longest {
            notes.push(
                "A list or text in this reply was too long, and is cut short. Ask more narrowly."
                    .to_owned(),
            );
        }
    }
    if !notes.is_empty() {
        reply.insert(MORE.to_owned(), notes.join(" ").into());
    }
}

/// Cuts each text to `most` bytes, and each inner list to the items that fit in as many.
fn shorten(value: &mut Value, most: usize, is_outermost: bool) {
    /// Ids and the words of an enumeration are shorter, and must stay whole.
    const SHORTEST_CUT: usize = 256;
    match value {
        Value::String(text) if text.len() > most.max(SHORTEST_CUT) => {
            text.truncate(text.floor_char_boundary(most.max(SHORTEST_CUT)));
            text.push('…');
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| shorten(item, most, false));
            if !is_outermost || !items.iter().all(Value::is_object) {
                let mut used = 0;
                items.retain(|item| {
                    let fits = used < most;
                    used += size(item);
                    fits
                });
            }
        }
        Value::Object(members) => members.values_mut().for_each(|it| shorten(it, most, false)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn bounded(reply: &Value, rest: Rest) -> Value {
        let mut reply = reply.as_object().unwrap().clone();
        bound(&mut reply, rest, Some(1000));
        reply.into()
    }

    #[test]
    fn following_the_offsets_gives_every_item_once() {
        let items = |kind| Vec::from_iter((0..90).map(|n| json!({ "id": format!("{kind} {n}") })));
        let whole = json!({ "seeds": ["Ada"], "nodes": items("node"), "edges": items("edge") });
        let mut read = Vec::new();
        loop {
            let page = bounded(&whole, Rest::Skipping(read.len()));
            assert!(page.to_string().len() < 1200 && page["seeds"] == whole["seeds"]);
            read.extend(
                ["nodes", "edges"].iter().flat_map(|it| page[it].as_array().unwrap().clone()),
            );
            let Some(more) = page[MORE].as_str() else { break };
            assert!(more.ends_with(&format!("offset {}.", read.len())), "{more}");
        }
        assert_eq!(read, [items("node"), items("edge")].concat());
    }

    #[test]
    fn an_item_that_is_too_large_alone_is_shortened() {
        let whole = json!({ "entities": [{ "name": "Ada", "notes": vec!["é".repeat(40); 900] }] });
        let page = bounded(&whole, Rest::Skipping(0));
        assert!(page.to_string().len() < 1300 && page["entities"][0]["name"] == "Ada");
        assert!(page[MORE].as_str().unwrap().contains("cut short"));
    }
}
