package game

import "github.com/synodsync/synod/internal/engine"

// What a script's call costs besides the documents that it handles: callBytes
// however little it does, and parseWeight for each byte of JSON that is parsed.
const (
	callBytes   = 2 << 10
	parseWeight = 8
)

// Play is the game's rules within one command.
//
// The errors of its methods are an [*engine.Refusal] where a rule says no, and
// [engine.ErrOverBudget] once the command has done too much. Any other is the
// caller's mistake. After an error, the command must be undone.
type Play struct {
	catalog *catalog
	tx      *engine.Tx
	// mailID is that of the one message that the command mails, once it has one.
	mailID string
}

// Begin starts a command's play. Call it at most once for each command.
func (g *Game) Begin(tx *engine.Tx) *Play { return &Play{catalog: g.catalog, tx: tx} }

// Spend takes a cost, given as JSON, from the player.
func (p *Play) Spend(cost []byte) error {
	var argument amounts[amount]
	if err := p.readArgument("the cost", cost, &argument); err != nil {
		return err
	}
	price := argument.tally()
	if err := p.catalog.checkNames(bundle{Currencies: price}); err != nil {
		return err
	}
	t := p.turn()
	if err := t.finish(t.spend(price)); err != nil {
		return err
	}
	return p.checkBudget()
}

// Grant gives a bundle, given as JSON, to the player. It returns the bundles
// {"granted":…,"mailed":…} of this call.
func (p *Play) Grant(bundle []byte) (outcome []byte, err error) {
	var argument jsonBundle[amount]
	if err := p.readArgument("the bundle", bundle, &argument); err != nil {
		return nil, err
	}
	gift := argument.bundle()
	if err := p.catalog.checkNames(gift); err != nil {
		return nil, err
	}
	t := p.turn()
	given, err := t.grant(gift)
	if err := t.finish(err); err != nil {
		return nil, err
	}
	return object().outcome(given).raw("}"), p.checkBudget()
}

func (p *Play) readArgument(what string, argument []byte, into any) error {
	p.charge(callBytes + parseWeight*len(argument))
	if err := p.checkBudget(); err != nil {
		return err
	}
	return readJSON(what, argument, into)
}

func (p *Play) charge(bytes int) { p.tx.Subject().Work.Spend(int64(bytes)) }

func (p *Play) checkBudget() error {
	if p.tx.Subject().Work.Exhausted() {
		return engine.ErrOverBudget
	}
	return nil
}
