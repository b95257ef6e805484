//! A graph as Graphviz DOT and as Mermaid. Nodes get ids of our own, so users' text is only ever a label.

use std::collections::HashMap;

use super::{Edge, Graph, Node};

impl Graph {
    /// Seeds are bold, and contested edges dashed.
    pub fn to_dot(&self) -> String {
        let label = |text: &str| {
            escape(text, |letter| match letter {
                '"' | '\\' => Some(format!("\\{letter}")),
                // Graphviz reads HTML entities even in plain labels.
                '&' => Some("&amp;".to_owned()),
                _ => None,
            })
        };
        let node = |number, node: &Node| {
            let kind = node
                .kind
                .as_deref()
                .map_or_else(String::new, |kind| format!("\\n({})", label(kind)));
            format!(
                "  n{number} [label=\"{}{kind}\"{}];\n",
                label(&node.id),
                if node.distance == 0 { ", style=bold" } else { "" }
            )
        };
        let edge = |from, to, edge: &Edge| {
            format!(
                "  n{from} -> n{to} [label=\"{}\"{}];\n",
                label(&edge.predicate),
                if edge.contested { ", style=dashed" } else { "" }
            )
        };
        format!(
            "digraph world {{\n  rankdir=LR;\n  node [shape=box];\n{}}}\n",
            self.lines(node, edge)
        )
    }

    /// Seeds are round, and contested edges dotted.
    pub fn to_mermaid(&self) -> String {
        // Mermaid reads Markdown, HTML and its own directives, so no ASCII mark is left as it is.
        let label = |text: &str| {
            escape(text, |letter| {
                letter.is_ascii_punctuation().then(|| format!("#{};", letter as u32))
            })
        };
        let node = |number, node: &Node| {
            let kind =
                node.kind.as_deref().map_or_else(String::new, |kind| format!(" ({})", label(kind)));
            let (open, close) = if node.distance == 0 { ("([", "])") } else { ("[", "]") };
            format!("  n{number}{open}\"{}{kind}\"{close}\n", label(&node.id))
        };
        let edge = |from, to, edge: &Edge| {
            format!(
                "  n{from} {}|\"{}\"| n{to}\n",
                if edge.contested { "-.->" } else { "-->" },
                label(&edge.predicate.replace('_', " "))
            )
        };
        format!("flowchart LR\n{}", self.lines(node, edge))
    }

    fn lines(
        &self,
        node: impl Fn(usize, &Node) -> String,
        edge: impl Fn(usize, usize, &Edge) -> String,
    ) -> String {
        let numbers: HashMap<_, _> = self.nodes.iter().map(|node| &node.id).zip(0..).collect();
        let edges = self
            .edges
            .iter()
            .filter_map(|it| Some(edge(*numbers.get(&it.subject)?, *numbers.get(&it.object)?, it)));
        self.nodes.iter().enumerate().map(|(number, it)| node(number, it)).chain(edges).collect()
    }
}

/// A line break, or any other control character, becomes a space.
fn escape(text: &str, special: impl Fn(char) -> Option<String>) -> String {
    let plain =
        |letter: char| if letter.is_control() || letter.is_whitespace() { ' ' } else { letter };
    text.chars()
        .map(|letter| special(letter).unwrap_or_else(|| plain(letter).to_string()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_users_wrote_stays_inside_its_label() {
        let id = "a\"]; x -> y\n<b>&lt;\\N `%%`".to_owned();
        let graph = Graph {
            nodes: vec![Node { id, kind: None, distance: 1, fields: Default::default() }],
            edges: Vec::new(),
        };
        assert_eq!(
            graph.to_dot().lines().nth(3).unwrap(),
            r#"  n0 [label="a\"]; x -> y <b>&amp;lt;\\N `%%`"];"#
        );
        assert_eq!(
            graph.to_mermaid(),
            "flowchart LR\n  n0[\"a#34;#93;#59; x #45;#62; y #60;b#62;#38;lt#59;#92;N #96;#37;#37;#96;\"]\n"
        );
    }
}
