//! The end of a lowering: types are filled in, and constants become words and are folded.

use super::lower::{Block, Lowering};
use crate::diagnostic::{Code, Diagnostic};
use crate::functor::{Functor, Value};
use crate::program::{Atom, Expr, Literal, Span, Variable};
use crate::syntax::ast::Constant;
use crate::unit::{Unit, units_with};
use crate::value::{Type, Word, from_float, from_number};

impl Lowering<'_, '_> {
    /// The body, in the order in which it was written, and its variables. `given` bind theirs.
    pub fn finish(
        mut self,
        mut block: Block<'_>,
        given: &[&Atom],
    ) -> Option<(Vec<Literal>, Vec<Variable>)> {
        self.infer_records();
        self.check_grounding(&block, given);
        self.warn_of_bare_numerals(&block.body);
        if !self.failed {
            self.settle_body(&mut block.body);
        }
        let Self { variables, types, failed, .. } = self;
        let typed =
            variables.into_iter().map(|v| Variable { name: v.name, ty: types.settle(v.node) });
        (!failed).then(|| (block.body, typed.collect()))
    }

    /// The unit of each variable, while constants still show how they were written.
    pub fn units(&self, body: &[Literal]) -> Vec<Unit> {
        let body = if self.failed { &[] } else { body };
        units_with(self.builder.program, body, self.variables.len(), &|it| self.constant_unit(it))
    }

    pub fn constant_unit(&self, index: Word) -> Unit {
        match &self.constants[index as usize] {
            (Constant::Duration(_), ..) => Unit::Duration,
            (Constant::Time(_), ..) => Unit::Time,
            (Constant::Text(_), node, _) if self.types.settle(*node) == Type::Number => Unit::Time,
            _ => Unit::Plain,
        }
    }

    fn settle_body(&mut self, body: &mut [Literal]) {
        // Records come first, so that an explanation knows their values when it reaches an atom.
        let is_named = |id: usize| self.variables[id].name.is_some();
        body.sort_by_key(|literal| (literal.record_part(is_named).is_none(), literal.span().start));
        for literal in body {
            let span = literal.span();
            match literal {
                Literal::Positive(_) | Literal::Negative(_) => {}
                Literal::Comparison(comparison) => {
                    comparison.ty = self.settle(&mut comparison.left, span);
                    self.settle(&mut comparison.right, span);
                }
                Literal::Range(range) => {
                    for bound in [&mut range.from, &mut range.to].into_iter().chain(&mut range.step)
                    {
                        range.ty = self.settle(bound, span);
                    }
                }
                Literal::Aggregate(aggregate) => {
                    if let Some(target) = &mut aggregate.target {
                        aggregate.ty = self.settle(target, span);
                    }
                    self.settle_body(&mut aggregate.body);
                }
            }
        }
    }

    /// Gives the type of `expr`, which lies within `span`.
    pub fn settle(&mut self, expr: &mut Expr, span: Span) -> Type {
        match expr {
            Expr::Variable(variable) => self.types.settle(self.variables[*variable].node),
            Expr::Constant(index) => {
                let (constant, node, span) = self.constants[*index as usize].clone();
                let ty = self.types.settle(node);
                *index = self.word(&constant, ty, span);
                ty
            }
            Expr::Call(functor, first, args) => {
                let types: Vec<Type> = args.iter_mut().map(|arg| self.settle(arg, span)).collect();
                if let Functor::Pack(shape) | Functor::Field(shape, _) = functor {
                    self.settle_shape(shape);
                    *first = Type::Symbol;
                    return functor.result_type(*first);
                }
                *first = types.first().copied().unwrap_or(Type::Number);
                let result = functor.result_type(*first);
                if let Some(word) = self.fold(functor, &types, args, span) {
                    *expr = Expr::Constant(word);
                }
                result
            }
        }
    }

    fn word(&mut self, constant: &Constant, ty: Type, span: Span) -> Word {
        match (constant, ty) {
            (Constant::Whole(value), Type::Float) => from_float(*value as f64),
            (Constant::Whole(value), _) => *value as Word,
            (Constant::Unsigned(value), _) => *value,
            (Constant::Float(value), _) => from_float(*value),
            (Constant::Duration(value) | Constant::Time(value), _) => from_number(*value),
            (Constant::Text(text), Type::Symbol) => self.builder.intern(text),
            (Constant::Text(text), _) => {
                if let Some(Functor::Host(time)) = self.host("time")
                    && let Some(Value::Number(time)) = time.evaluate(&[Value::Symbol(text.into())])
                {
                    return from_number(time);
                }
                let error =
                    Diagnostic::new(Code::BadConstant, span, format!("\"{text}\" is not a time"));
                self.report(error.hint("times look like \"2024-03-01\" or \"2024-03-01T09:30\""));
                0
            }
        }
    }

    /// The value of a call whose arguments are all constant.
    fn fold(
        &mut self,
        functor: &Functor,
        types: &[Type],
        args: &[Expr],
        span: Span,
    ) -> Option<Word> {
        if self.failed || !args.iter().all(|arg| matches!(arg, Expr::Constant(_))) {
            return None;
        }
        let (scratch, texts) = (&*self.builder.scratch, &self.builder.program.symbols);
        let word = |(arg, ty): (&Expr, &Type)| match (arg, ty) {
            (Expr::Constant(id), Type::Symbol) => Some(scratch.intern(&texts[*id as usize])),
            _ => arg.value(&[], scratch),
        };
        let words: Vec<Word> = args.iter().zip(types).map(word).collect::<Option<_>>()?;
        let first = types.first().copied().unwrap_or(Type::Number);
        match (functor.apply(first, &words, scratch), functor.result_type(first)) {
            (Some(id), Type::Symbol) => {
                let text = scratch.text(id).to_owned();
                Some(self.builder.intern(&text))
            }
            (Some(word), _) => Some(word),
            // A bad pattern only warns, as in Soufflé.
            (None, _) if *functor == Functor::Match => None,
            (None, _) => {
                let message = format!("`{}` has no value for these constants", functor.name());
                self.report(Diagnostic::new(Code::BadConstant, span, message));
                None
            }
        }
    }
}
