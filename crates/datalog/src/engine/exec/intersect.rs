//! The values that two sorted lists share, at a cost that follows the shorter list.
//!
//! This is what keeps a cyclic join from enumerating the paths through a hub that never close.

use super::join::find;
use super::machine::{Buffers, Rest};
use crate::engine::guard::Flow;
use crate::engine::plan::Intersect;
use crate::engine::store::{Cell, Column, Frame, Span, with_cells};
use crate::program::VariableId;

pub(super) fn run(
    rest: &mut Rest<'_>,
    step: &Intersect,
    carry: &[VariableId],
    frame: &Frame,
    buffers: &mut Buffers,
) -> Flow {
    let Buffers { frame: out, matches, codes, spans: [left, right, walked], .. } = buffers;
    let (context, [(left_side, _), (right_side, _)]) = (rest.context, &step.sides);
    find(context, left_side, frame, codes, left);
    find(context, right_side, frame, codes, right);
    // First the rows whose left list is the shorter, then the others.
    for (short, short_spans, long_spans) in [(0, &*left, &*right), (1, right, left)] {
        let column =
            |side: usize| &context.index(step.sides[side].0.index).columns()[step.sides[side].1];
        let (values, searched) = (column(short), column(1 - short));
        let sketch = context.index(step.sides[1 - short].0.index).sketch();
        walked.clear();
        walked.extend(short_spans.iter().zip(long_spans).map(|(own, other)| {
            let is_shorter = u64::from(own.len) + short as u64 <= other.len.into();
            Span { len: own.len * u32::from(is_shorter), ..*own }
        }));
        let mut parent = 0;
        matches.reset(context.batch);
        while parent < walked.len() && rest.wants_more()? {
            let from = matches.len();
            parent = matches.fill(walked, parent, context.batch);
            with_cells!(values, values => {
                let values = values.as_slice();
                if let Some(sketch) = sketch {
                    matches.retain(from, |row, place| sketch.may_hold(long_spans[row], values[place].word()));
                }
                with_cells!(searched, searched => matches.retain(from, |row, place| {
                    let list = &searched[long_spans[row].range()];
                    list.binary_search_by_key(&values[place].word(), |cell| cell.word()).is_ok()
                }));
            });
            if matches.len() * 2 > context.batch || parent == walked.len() {
                out.gather(frame, matches.parents(), carry);
                values.gather(matches.positions(), &mut out.columns[step.variable]);
                rest.run(out)?;
                matches.reset(context.batch);
            }
        }
    }
    Ok(())
}
