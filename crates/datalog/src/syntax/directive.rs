//! Parsing the statements that start with `.` or `#`.

use super::ast::{
    Compute, Declaration, Fields, Io, IoKind, Item, Name, RecordDeclaration, TypeDeclaration,
};
use super::cursor::{Parsed, Parser, Role};
use super::lexer::{DIRECTIVES, Kind};
use super::literal::unquote;
use crate::diagnostic::{Code, Diagnostic};
use crate::program::Span;

/// Words after a declaration that say how Soufflé should store or optimise it.
const HINTS: [&str; 8] =
    ["btree", "btree_delete", "brie", "inline", "no_inline", "magic", "no_magic", "overridable"];

impl Parser<'_> {
    pub(super) fn directive(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let (word, start) = (self.peek().text, self.here());
        if let Some((what, instead)) = refusal(word) {
            return Err(self.unsupported(what, instead));
        }
        self.take();
        match word {
            ".decl" => self.declarations(start, items)?,
            ".type" => items.push(self.type_declaration()?),
            ".number_type" | ".symbol_type" => {
                items.push(subtype_of(self.name("the name of a type")?, &word[1..7]));
            }
            ".input" => self.io(IoKind::Input, items)?,
            ".output" => self.io(IoKind::Output, items)?,
            ".printsize" => self.io(IoKind::PrintSize, items)?,
            ".compute" => items.push(self.compute(start)?),
            ".include" | "#include" => items.push(Item::Include(self.quoted("a path in quotes")?)),
            ".plan" => drop(self.separated(",", Self::plan)?),
            ".pragma" => {
                self.quoted("a name in quotes")?;
                if self.peek().kind == Kind::Text {
                    self.take();
                }
            }
            "#pragma" => self.expect("once")?,
            ".once" => {}
            ".comp" => items.push(self.component(start)?),
            ".init" => items.push(self.instance()?),
            ".override" => {
                let message = "`.override` belongs inside a component";
                return Err(Diagnostic::new(Code::Syntax, start, message).into());
            }
            _ if word.starts_with('#') => {
                let error = Diagnostic::new(Code::Syntax, start, "a comment starts with `//`");
                return Err(error.into());
            }
            _ => {
                let message = format!("there is no directive `{word}`");
                let error = Diagnostic::new(Code::Syntax, start, message)
                    .hint("the usual ones are `.decl`, `.type`, `.input` and `.output`");
                return Err(error.suggest(&word[1..], DIRECTIVES).into());
            }
        }
        Ok(())
    }

    fn quoted(&mut self, what: &str) -> Parsed<Name> {
        if self.peek().kind != Kind::Text {
            return Err(self.expected(what));
        }
        Ok(Name { span: self.here(), text: unquote(self.take().text) })
    }

    fn relation_names(&mut self) -> Parsed<Vec<Name>> {
        self.separated(",", |parser| parser.name("the name of a relation"))
    }

    fn fields(&mut self, brackets: [&str; 2], noun: &str) -> Parsed<Fields> {
        self.bracketed(brackets, |parser| {
            let name = parser.name(&format!("the name of a {noun}"))?;
            if !parser.eat(":") {
                let hint = format!("a {noun} has a type, as in `{}: symbol`", name.text);
                return Err(parser.expected("`:`").hint(hint).into());
            }
            let ty = parser.name("a type")?;
            if parser.at("<") {
                return Err(
                    parser.unsupported("lattices", "keep the best tuple with subsumption (`<=`)")
                );
            }
            Ok((name, ty))
        })
    }

    fn declarations(&mut self, start: Span, items: &mut Vec<Item>) -> Parsed<()> {
        let names = self.relation_names()?;
        if self.at("=") {
            return Err(self.unsupported(
                "declarations with `=` (`debug_delta`)",
                "give the relation its columns",
            ));
        }
        let columns = self.fields(["(", ")"], "column")?;
        let mut equivalence = false;
        let mut marks = Vec::new();
        while self.peek().kind == Kind::Word && self.ahead(1).text != "(" {
            match self.peek().text {
                "eqrel" => equivalence = true,
                "input" => marks.push(IoKind::Input),
                "output" => marks.push(IoKind::Output),
                "printsize" => marks.push(IoKind::PrintSize),
                "choice" => return Err(self.unsupported("choice domains", "pick one with `min`")),
                hint if HINTS.contains(&hint) => {}
                _ => break,
            }
            self.take();
        }
        if self.at(".") {
            return Err(self
                .expected("the next statement")
                .hint("a `.decl` has no full stop")
                .into());
        }
        let doc = comment_above(&self.source[..start.start]);
        for name in names {
            let io = |&kind| Item::Io(Io { kind, relation: name.clone(), options: Vec::new() });
            items.extend(marks.iter().map(io));
            let (columns, doc) = (columns.clone(), doc.clone());
            items.push(Item::Relation(Declaration { name, columns, equivalence, doc }));
        }
        Ok(())
    }

    fn type_declaration(&mut self) -> Parsed<Item> {
        let name = self.name("the name of a type")?;
        let subtype = self.eat("<:");
        let of = if subtype {
            vec![self.name("a type")?]
        } else if !self.eat("=") {
            return Ok(subtype_of(name, "symbol"));
        } else if self.at("[") {
            let variants = vec![(None, self.fields(["[", "]"], "field")?)];
            return Ok(Item::RecordType(RecordDeclaration { name, variants }));
        } else if self.ahead(1).text == "{" {
            let variants = self.separated("|", |parser| {
                let branch = parser.name("the name of a branch")?;
                let fields = parser.fields(["{", "}"], "field")?;
                if parser.at("|") {
                    parser.mark(Role::Infix);
                }
                Ok((Some(branch), fields))
            })?;
            return Ok(Item::RecordType(RecordDeclaration { name, variants }));
        } else {
            self.separated("|", |parser| parser.name("a type"))?
        };
        if self.at("{") {
            let hint = "every branch has braces, as in `.type T = A {} | B { x: number }`";
            return Err(self.expected("the next statement").hint(hint).into());
        }
        Ok(Item::Type(TypeDeclaration { name, subtype, of }))
    }

    fn io(&mut self, kind: IoKind, items: &mut Vec<Item>) -> Parsed<()> {
        let names = self.relation_names()?;
        let option = |parser: &mut Self| {
            let key = parser.name("an option such as `filename`")?;
            parser.expect("=")?;
            match parser.peek().kind {
                Kind::Word => Ok((key, parser.name("a value")?)),
                _ => Ok((key, parser.quoted("a value in quotes")?)),
            }
        };
        let options = if self.at("(") { self.bracketed(["(", ")"], option)? } else { Vec::new() };
        for relation in names {
            items.push(Item::Io(Io { kind, relation, options: options.clone() }));
        }
        Ok(())
    }

    fn compute(&mut self, start: Span) -> Parsed<Item> {
        let output = self.name("the name of a relation")?;
        self.expect("=")?;
        let operator = self.name("the name of an operator")?;
        let (mut inputs, mut roles) = (Vec::new(), Vec::new());
        let column = |parser: &mut Self| parser.name("the name of a column");
        self.bracketed(["(", ")"], |parser| {
            let name = parser.name("a relation, or a role such as `by: column`")?;
            if !parser.eat(":") {
                inputs.push(name);
            } else if parser.at("[") {
                roles.push((name, parser.bracketed(["[", "]"], column)?));
            } else {
                roles.push((name, vec![column(parser)?]));
            }
            Ok(())
        })?;
        Ok(Item::Compute(Compute { output, operator, inputs, roles, span: self.since(start) }))
    }

    /// `1 : (2, 1, 3)`, which is read and ignored.
    fn plan(&mut self) -> Parsed<()> {
        let numeral = |parser: &mut Self| match parser.peek().kind {
            Kind::Numeral => Ok(parser.take().start),
            _ => Err(parser.expected("a number")),
        };
        numeral(self)?;
        self.expect(":")?;
        self.bracketed(["(", ")"], numeral).map(drop)
    }
}

fn subtype_of(name: Name, primitive: &str) -> Item {
    let of = vec![Name { text: primitive.to_owned(), span: name.span }];
    Item::Type(TypeDeclaration { name, subtype: true, of })
}

fn refusal(directive: &str) -> Option<(&'static str, &'static str)> {
    Some(match directive {
        ".functor" => ("user-defined functors", "the language reference lists the built-in ones"),
        ".limitsize" => ("size limits (`.limitsize`)", "bound the recursion with a comparison"),
        ".lattice" => ("lattices", "keep the best tuple with subsumption (`<=`)"),
        "#define" | "#undef" | "#if" | "#ifdef" | "#ifndef" | "#elif" | "#else" | "#endif" => {
            ("macros", "expand them first, with `cpp -P`")
        }
        _ => return None,
    })
}

/// The comment that ends on the line before the end of `before`, without its marks.
fn comment_above(before: &str) -> String {
    let Some(above) = before.trim_end_matches([' ', '\t']).strip_suffix('\n') else {
        return String::new();
    };
    let block = above.trim_end_matches([' ', '\r']).strip_suffix("*/");
    let lines: Vec<&str> = match block.and_then(|inside| inside.rsplit_once("/*")) {
        Some((_, inside)) => {
            inside.lines().map(|line| line.trim().trim_start_matches('*')).collect()
        }
        None => {
            let comments = above.rsplit('\n').map_while(|line| line.trim().strip_prefix("//"));
            let mut lines: Vec<&str> = comments.map(|line| line.trim_start_matches('/')).collect();
            lines.reverse();
            lines
        }
    };
    lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n").trim().to_owned()
}
