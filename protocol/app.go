package protocol

// App is the body of PUT /v1/app, and with Version, the reply of it and of GET.
// Version is 0 until an app is deployed.
type App struct {
	Version int64             `json:"version"`
	Files   map[string]string `json:"files"`
}

// Spaces is a page of GET /v1/spaces. Next, if set, is the next page's "after".
type Spaces struct {
	Spaces []Space `json:"spaces"`
	Next   string  `json:"next,omitzero"`
}

// Space is one entry of Spaces.
type Space struct {
	Name   string `json:"name"`
	Commit int64  `json:"commit"`
}

// Summary is the reply of GET /v1/spaces/{space}. Collections are those with a
// live or deleted record. Next, if set, is the "after" of their next page.
type Summary struct {
	History
	Collections []string `json:"collections"`
	Next        string   `json:"next,omitzero"`
}
