package rank

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// maxTerms bounds the work of one search. A longer question loses its end.
const maxTerms = 32

// term is one word of a query, with the other spellings that count for part of it.
type term struct {
	word string
	// kin are its abbreviations, or what it abbreviates. stubs are its beginnings, which count in names and paths only.
	kin, stubs []string
	// prefix, if set, is the beginning of the words that count for it.
	prefix string
	// compound says that it is several of the query's words run together, which only a name can have.
	compound bool
	weight   float64
	// rarity is known once the term has been counted.
	rarity float64
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	stopWords = wordSet(
		`a an the of to in on at by for from with without into onto as and or nor but if than then so via per is are was were be been being
		do does did done has have had how what where when which who whom whose why that this these those it its their there they we i you my our me
		can could should would will shall may might must not no about between through during around before after while each any some such`,
	)
	// commonWords are how people talk about any code, so they say little of which.
	commonWords = wordSet(
		`code function functions method methods class classes file files implementation implemented logic work works working
		use used uses using handle handles handled handling support supports defined definition main`,
	)
)

// abbreviations holds groups of words that programmers write for one another.
var abbreviations = func() map[string][]string {
	all := map[string][]string{}
	for group := range strings.SplitSeq(`app application,arg argument,args arguments,attr attribute,auth authentication,auth authorization,buf buffer,
		cfg config configuration conf,cmd command,conn connection,ctx context,db database,del delete,dep dependency,deps dependencies,dir directory folder,
		doc document,docs documentation,elem element,env environment,err error,exc exception,expr expression,fmt format,fn func function,gen generate,
		id identifier,idx index,img image,impl implementation,init initialize initialization,len length,lib library,max maximum,min minimum,mgr manager,
		msg message,num number,obj object,op operation,opt option,opts options,param parameter,params parameters,pkg package,prop property,ptr pointer,
		ref reference,regex regexp,repo repository,req request,res resp response,src source,stmt statement,str string,svc service,tmp temp temporary,
		tpl tmpl template,tx txn transaction,util utility helper,utils utilities helpers,val value,var variable,ws websocket,register registration`, ",") {
		words := strings.Fields(group)
		for _, word := range words {
			all[word] = append(
				all[word],
				slices.DeleteFunc(slices.Clone(words), func(other string) bool { return other == word })...)
		}
	}
	return all
}()

func newTerm(word string, question bool) term {
	t := term{word: word, weight: 1, kin: abbreviations[word]}
	if t.kin == nil {
		t.kin = abbreviations[strings.TrimSuffix(word, "s")]
	}
	switch runes := utf8.RuneCountInString(word); {
	case runes < len(word):
		if runes == 1 { // unspaced scripts are indexed in pairs, so one such character can only begin a word
			t.prefix = word
		}
	case unicode.IsDigit(rune(word[0])):
	case runes >= 4 || runes == 3 && !question:
		t.prefix = word
		for n := max(4, runes/2); n < runes-1; n++ {
			t.stubs = append(t.stubs, word[:n])
		}
	}
	if question && commonWords[word] {
		t.weight = 0.4
	}
	return t
}

// parsed is a query as ranking sees it.
type parsed struct {
	terms []term
	// question says that it is several words of prose, rather than a name.
	question bool
	// names holds the words of a question that are written as identifiers.
	names []string
	asks  map[string]bool
}

func parse(query string) (p parsed) {
	tokens := strings.Fields(query)
	p.question = len(tokens) > 1
	p.asks = map[string]bool{}
	add := func(t term) {
		if len(p.terms) < maxTerms && !slices.ContainsFunc(p.terms, func(other term) bool { return other.word == t.word }) {
			p.terms = append(p.terms, t)
		}
	}
	onlyStopWords := !slices.ContainsFunc(text.Words(query), func(word string) bool { return !stopWords[word] })
	var compounds []term
	previous := ""
	for i, token := range tokens {
		words := text.Words(token)
		p.asks[strings.ToLower(strings.TrimFunc(token, unicode.IsPunct))] = true
		if len(words) == 1 && p.question && stopWords[words[0]] && !onlyStopWords && !strings.ContainsAny(token, ".(`") {
			previous = ""
			continue
		}
		for _, word := range words {
			add(newTerm(word, p.question))
		}
		for _, name := range strings.FieldsFunc(token, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$-", r)
		}) {
			parts := text.Words(name)
			if len(parts) > 1 && len(name) == utf8.RuneCountInString(name) {
				compounds = append(compounds, term{word: strings.Join(parts, ""), compound: true, weight: 0.7})
			}
			written := len(parts) > 1 || strings.ContainsAny(strings.TrimRight(token, ".,?"), ".(`") ||
				i > 0 && name != strings.ToLower(name) && name != strings.ToUpper(name)
			if p.question && written && len(name) > 1 && len(p.names) < maxTerms {
				p.names = append(p.names, name)
			}
		}
		if len(words) == 1 && previous != "" && len(words[0]) == utf8.RuneCountInString(words[0]) {
			compounds = append(compounds, term{word: previous + words[0], compound: true, weight: 0.4})
		}
		previous = ""
		if len(words) == 1 {
			previous = words[0]
		}
	}
	for _, t := range compounds {
		add(t)
	}
	return p
}

func (p parsed) asksFor(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return p.asks[word] || p.asks[word+"s"] })
}

// IsStopWord reports whether a lowered word says nothing of a subject.
func IsStopWord(word string) bool { return stopWords[word] }

// Stem returns the start that the usual forms of a lowered English word share.
func Stem(word string) string {
	const shortest = 4
	for _, ending := range []string{"ing", "ied", "ies", "ed", "es", "e", "s", "y"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= shortest {
			return stem
		}
	}
	return word
}
