text: Which city?
city: Oslo
