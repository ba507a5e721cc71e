package read

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Want is the type that is expected of an expression. It is nil where none is.
type Want struct {
	// op and n derive it from the term, unless op is Unknown.
	op   term.Op
	n    int
	term *term.Term
	// taken says that the expression depends on it.
	taken bool
}

// Wanting expects the type of a term.
func Wanting(t *term.Term) *Want { return &Want{term: t} }

// Term returns a term of that type, or nil.
func (w *Want) Term() *term.Term {
	if w == nil {
		return nil
	}
	if w.op != ir.Unknown {
		w.term, w.op = Nth(w.op, w.n, w.term), ir.Unknown
	}
	w.taken = true
	return w.term
}

// Function is a method or a lambda that is being read.
type Function struct {
	// Wants is what it is to return, and Returns the first value that it does.
	Wants   *Want
	Returns *term.Term
	// Yields is the first value of the innermost switch expression.
	Yields *term.Term
}

// Refer records the use of a term that a word names, and returns the term.
func (r *Reader) Refer(t *term.Term, word *token.Token, via kb.Via) *term.Term {
	use := r.Use(t, word, via)
	if r.Is(".") || r.Is("::") {
		use.Flags |= term.Receiver
	}
	return t
}

// TypeNamed returns the type that a word names, alone or after an owner. name is the word with its arity.
func (r *Reader) TypeNamed(owner *term.Term, word *token.Token, name string) *term.Term {
	if owner != nil {
		return r.Refer(r.Make(ir.TypeSelect, name, "", owner), word, kb.ViaType)
	}
	if local, ok := r.Types.Find(name); ok {
		r.Explain(word)
		return local
	}
	return r.Refer(r.Make(ir.TypeName, name, "", r.Scope), word, kb.ViaType)
}

// ValueNamed returns what a word alone means in an expression. next is the member after it, where that may decide.
func (r *Reader) ValueNamed(word *token.Token, next string) *term.Term {
	local, ok := r.Values.Find(word.Text)
	if ok && r.Body != nil && r.Values.IsBefore(word.Text, r.Body.captured) {
		return r.Refer(r.Make(ir.Captured, word.Text, "", r.Body.Scope(), local), word, kb.ViaUse)
	}
	if !ok {
		local, ok = r.Types.Find(word.Text)
	}
	if ok {
		r.Explain(word)
		return local
	}
	return r.Refer(r.Make(ir.ValueName, word.Text, next, r.Scope), word, kb.ViaUse)
}

// Select returns the member that a word names, where that is not called.
func (r *Reader) Select(receiver *term.Term, word *token.Token) *term.Term {
	return r.Refer(r.Make(ir.ValueSelect, word.Text, "", receiver), word, kb.ViaUse)
}

// Call reads the arguments of a method that a word names.
func (r *Reader) Call(callee *term.Term, word *token.Token, typeArguments []*term.Term) *term.Term {
	r.noteRequest(word)
	call := r.Arguments(ir.Call, callee, "(")
	call.Name = word.Text
	if typeArguments != nil {
		call.Kids[1] = term.New(ir.List, typeArguments...)
	}
	r.Use(call, word, kb.ViaCall)
	return call
}

// Arguments reads those between some brackets, and returns the Call or the New that has them.
func (r *Reader) Arguments(op term.Op, callee *term.Term, opener string) *term.Term {
	call := &term.Term{Op: op, Kids: append(make([]*term.Term, 0, 4), callee, nil)}
	r.List(opener, func() {
		want := Want{op: ir.Argument, n: len(call.Kids) - ir.FirstArgument, term: call}
		argument := r.Grammar.Argument(&want)
		if want.taken && !argument.Is(ir.Lambda) { // its type follows from the overload, so it cannot help to choose one
			argument = nil
		}
		call.Kids = append(call.Kids, argument)
	})
	return call
}

// Construct reads the arguments of a constructor, if there are any, and records its use at an offset.
func (r *Reader) Construct(class *term.Term, at int) *term.Term {
	made := term.New(ir.New, class, nil)
	if r.Is("(") {
		made = r.Arguments(ir.New, class, "(")
	}
	r.Imply(made, ir.Constructor, at, kb.ViaCall)
	return made
}

// This returns the instance of the innermost class.
func (r *Reader) This() *term.Term {
	if r.Body == nil {
		return nil
	}
	return r.Of(r.Body.Scope())
}

// LambdaBody reads a block or an expression, for a lambda with some parameters that is to be of a function type.
func (r *Reader) LambdaBody(function *term.Term, parameters int) *term.Term {
	outer := r.Function
	r.Function = Function{Wants: &Want{op: ir.Result, term: function}}
	if r.Is("{") {
		r.Block()
	} else {
		r.Return()
	}
	lambda := &term.Term{Op: ir.Lambda, N: parameters, Kids: []*term.Term{r.Function.Returns}}
	r.Function = outer
	return lambda
}

// Return reads a value that the function returns.
func (r *Reader) Return() {
	value := r.Grammar.Expression(r.Function.Wants)
	if r.Function.Returns == nil && !value.Is(ir.Null) {
		r.Function.Returns = value
	}
}

// Operands is the running result of a row of binary operators. No precedence is needed to tell its type.
type Operands struct {
	Value  *term.Term
	IsTest bool
}

// BinaryOperator passes over one that both languages have, and reports whether it gives a truth value.
func (r *Reader) BinaryOperator() (isTest, ok bool) {
	if r.Tok.Kind != token.Operator {
		return false, false
	}
	switch r.Tok.Text {
	case "==", "!=", "<=", "&&", "||":
		isTest = true
	case "<", ">":
		isTest = r.Peek(1) != r.Tok.Text && r.Peek(1) != "<="
		for r.Touches(r.I+1) && (r.Peek(1) == r.Tok.Text || r.Peek(1) == "=" || r.Peek(1) == "<=") {
			r.Next()
		}
	case "+", "-", "*", "/", "%", "&", "|", "^", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
	default:
		return false, false
	}
	r.Next()
	return isTest, true
}

// Add takes in the operand after an operator.
func (o *Operands) Add(isTest bool, operand *term.Term) {
	o.IsTest = o.IsTest || isTest
	if !o.IsTest && o.Value != operand {
		o.Value = term.New(ir.Operation, o.Value, operand)
	}
}

// Branches reads what follows the question mark of a condition.
func (r *Reader) Branches(want *Want) *term.Term {
	first := r.Grammar.Expression(want)
	r.Expect(":")
	return Either(first, r.Grammar.Expression(want))
}

// NumberForm tells "int", "long", "float", "double" and "decimal" apart.
func NumberForm(number string) string {
	last := number[len(number)-1] | ' '
	switch {
	case last == 'l':
		return "long"
	case len(number) > 1 && number[1]|' ' == 'x':
		return "int"
	case last == 'f':
		return "float"
	case last == 'm':
		return "decimal"
	case last == 'd' || strings.ContainsAny(number, ".eE"):
		return "double"
	}
	return "int"
}

// noteRequest records a call in a test whose first argument is an address.
func (r *Reader) noteRequest(callee *token.Token) {
	if r.Out.Kind != kb.SourceTest || r.At(r.I+1).Kind != token.String || !strings.Contains(r.Peek(1), "/") {
		return
	}
	user := r.Refs.Users[r.User]
	address := token.Joined(token.Split(r.Between(r.I))[0], r.Constants, token.AsWritten)
	request := route.Request{User: user.Key, Tests: user.Tests, Line: r.File.Line(callee.At), Address: address}
	request.Method = frameworks.MethodOfClientCall(callee.Text)
	request.Loose = request.Method == ""
	if !request.Loose && !strings.Contains(address, "://") && !strings.HasPrefix(address, "{") {
		request.Address = route.Join("", address)
	}
	if (route.LooksLikeAddress(request.Address) || !request.Loose && address == "/") && request.IsOwn() {
		r.Out.Requests = append(r.Out.Requests, request)
	}
}

// Parts reads the list in parentheses by which a tuple or a record is taken apart.
func (r *Reader) Parts(whole *term.Term, read func(part *term.Term)) {
	n := 0
	r.List("(", func() {
		read(Nth(ir.Part, n, whole))
		n++
	})
}
