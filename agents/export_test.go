package agents

// FewOpened lets a test choose between the two ways of finding the next trade.
var FewOpened = &fewOpened
