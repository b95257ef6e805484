//! The kernel of `connect`: connected components, by union-find.

use super::{Operator, Pair, keys};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

pub(super) fn connect(operator: &Operator, rows: &Rows, symbols: &Symbols) -> Vec<Word> {
    // Reading the edges twice, once for each end, numbers the nodes in value order within a group.
    let (left, right) = (operator.axis[0], operator.axis[1]);
    let columns = [&operator.by[..], &[Pair { other: right.own, ..left }]].concat();
    let ends = keys::with_positions(&keys::of(&columns, rows, Some(rows), Some(symbols)));
    let mut node_of = vec![0; ends.len()];
    let mut nodes = Vec::new();
    for equals in ends.chunk_by(|a, b| a.0 == b.0) {
        equals.iter().for_each(|&(_, end)| node_of[end] = nodes.len());
        let end = equals[0].1;
        let row = rows.row(end % rows.len());
        nodes.push((row, row[if end < rows.len() { left.own } else { right.own }]));
    }

    let mut parents: Vec<usize> = (0..nodes.len()).collect();
    for edge in 0..rows.len() {
        let (a, b) =
            (root(&mut parents, node_of[edge]), root(&mut parents, node_of[rows.len() + edge]));
        parents[a.max(b)] = a.min(b);
    }
    let mut out = Vec::new();
    for (node, &(row, value)) in nodes.iter().enumerate() {
        operator.emit(&mut out, row, &[value, nodes[root(&mut parents, node)].1]);
    }
    out
}

/// Halves the path on the way, which alone makes a lookup logarithmic on average.
fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}
