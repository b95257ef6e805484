//! Parsing components and their instances.

use super::ast::{Component, Item, Name, Reference};
use super::cursor::{Parsed, Parser, Role};
use super::lexer::Kind;
use crate::program::Span;

impl Parser<'_> {
    /// What follows `.comp`.
    pub(super) fn component(&mut self, start: Span) -> Parsed<Item> {
        let header = self.reference()?;
        let bases = if self.eat(":") { self.separated(",", Self::reference)? } else { Vec::new() };
        self.expect("{")?;
        let (mut items, mut overrides) = (Vec::new(), Vec::new());
        self.nested(|parser| {
            loop {
                parser.mark(Role::Statement);
                match (parser.peek().kind, parser.peek().text) {
                    (_, "}") => return parser.expect("}"),
                    (Kind::End, _) => return Err(parser.expected("`}`")),
                    (_, ".include" | "#include") => {
                        return Err(
                            parser.unsupported("includes inside a component", "move it out")
                        );
                    }
                    _ if parser.eat(".override") => overrides.push(parser.name("a relation")?),
                    _ => parser.statement(&mut items),
                }
            }
        })?;
        Ok(Item::Component(Component { header, bases, overrides, items, span: self.since(start) }))
    }

    /// What follows `.init`.
    pub(super) fn instance(&mut self) -> Parsed<Item> {
        let name: Name = self.name("a name for the instance")?;
        self.expect("=")?;
        Ok(Item::Instance(name, self.reference()?))
    }

    fn reference(&mut self) -> Parsed<Reference> {
        let name = self.name("the name of a component")?;
        let arg = |parser: &mut Self| parser.name("a type or a component");
        let args = if self.at("<") { self.bracketed(["<", ">"], arg)? } else { Vec::new() };
        Ok(Reference { name, args })
    }
}
